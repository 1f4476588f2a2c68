#include "cyber/event/format/part_info.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr int kMetaFormatVersion = 1;

void MergeInto(const PartInfo::Drop& later, PartInfo::Drop* drop) {
  drop->begin_ns = std::min(drop->begin_ns, later.begin_ns);
  drop->end_ns = std::max(drop->end_ns, later.end_ns);
  drop->count += later.count;
}

void MergeInto(const PauseList::Pause& later, PauseList::Pause* pause) {
  pause->begin_ns = std::min(pause->begin_ns, later.begin_ns);
  pause->end_ns = std::max(pause->end_ns, later.end_ns);
}

template <typename Span>
void MergeClosest(ShortList<Span>* spans) {
  Span* const items = spans->items;
  // Where the clock was set back, the gap wraps around and is huge. Spans on
  // different sides of such a step are therefore the last to be merged.
  const auto gap = [items](uint32_t i) {
    return items[i + 1].begin_ns - items[i].end_ns;
  };
  uint32_t closest = 0;
  for (uint32_t i = 1; i + 1 < spans->size; ++i) {
    closest = gap(i) < gap(closest) ? i : closest;
  }
  MergeInto(items[closest + 1], &items[closest]);
  std::copy(items + closest + 2, items + spans->size, items + closest + 1);
  --spans->size;
}

// Returns a string literal in protobuf's text format.
std::string Quoted(const std::string& bytes) {
  std::string text = "\"";
  for (const unsigned char c : bytes) {
    if (c < ' ' || c > '~' || c == '"' || c == '\\') {
      char octal[5];
      std::snprintf(octal, sizeof(octal), "\\%03o", c);
      text += octal;
    } else {
      text += static_cast<char>(c);
    }
  }
  return text + '"';
}

// Reads the number that follows `prefix` at the start of a line.
bool ReadField(const std::string& text, const std::string& prefix, int base,
               uint64_t* value) {
  const size_t at = text.find('\n' + prefix);
  if (at == std::string::npos) {
    return false;
  }
  const char* const digits = text.c_str() + at + 1 + prefix.size();
  char* end = nullptr;
  *value = std::strtoull(digits, &end, base);
  return end != digits;
}

}  // namespace

void PartInfo::AddDrop(const Drop& drop) {
  if (drop.count == 0) {
    return;
  }
  dropped += drop.count;
  if (drops.size > 0 && drop.begin_ns <= drops.items[drops.size - 1].end_ns) {
    MergeInto(drop, &drops.items[drops.size - 1]);
    return;
  }
  if (drops.full()) {
    MergeClosest(&drops);
  }
  drops.Add(drop);
}

void PartInfo::AddMark(uint64_t stamp_ns, Text reason) {
  Mark mark = {stamp_ns, Clip(reason, kMaxReasonBytes).size, {}};
  std::memcpy(mark.reason, reason.data, mark.reason_size);
  marks.Add(mark);
}

constexpr uint64_t PauseList::kNoEnd;

void PauseList::Begin(uint64_t stamp_ns) {
  if (is_paused()) {
    return;
  }
  if (spans.full()) {
    MergeClosest(&spans);
  }
  spans.Add({stamp_ns, kNoEnd});
}

void PauseList::End(uint64_t stamp_ns) {
  if (is_paused()) {
    Pause& pause = spans.items[spans.size - 1];
    pause.end_ns = std::max(pause.begin_ns, stamp_ns);
  }
}

std::string FormatMeta(const RunInfo& run, const MachineId& machine,
                       const PartInfo& part, const PauseList& pauses,
                       PartStatus status) {
  using std::to_string;
  std::string text;
  const auto field = [&text](const char* name, const std::string& value) {
    text.append(name).append(": ").append(value).append("\n");
  };
  field("format_version", to_string(kMetaFormatVersion));
  field("process_name", Quoted(run.process_name));
  field("command", Quoted(run.command));
  field("pid", to_string(run.pid));
  field("host", Quoted(run.host));
  if (machine.text[0] != '\0') {
    field("machine_id", Quoted(machine.text));
  }
  field("program", Quoted(HexId(run.program)));
  field("run_id", Quoted(HexId(run.run_id)));
  field("started_ns", to_string(run.started_ns));
  field("part", to_string(part.number));
  field("written", to_string(part.written));
  field("dropped", to_string(part.dropped));
  for (const PartInfo::Drop& drop : part.drops) {
    text += "drops { begin_ns: " + to_string(drop.begin_ns) +
            " end_ns: " + to_string(drop.end_ns) +
            " count: " + to_string(drop.count) + " }\n";
  }
  for (const PauseList::Pause& pause : pauses.spans) {
    text += "pauses { begin_ns: " + to_string(pause.begin_ns);
    if (pause.end_ns != PauseList::kNoEnd) {
      text += " end_ns: " + to_string(pause.end_ns);
    }
    text += " }\n";
  }
  for (const PartInfo::ClockStep& step : part.clock_steps) {
    text += "clock_steps { before_ns: " + to_string(step.before_ns) +
            " step_ns: " + to_string(step.step_ns) +
            " offset: " + to_string(step.offset) + " }\n";
  }
  if (part.clock_steps.omitted > 0) {
    field("clock_steps_omitted", to_string(part.clock_steps.omitted));
  }
  for (const PartInfo::Mark& mark : part.marks) {
    text += "marks { stamp_ns: " + to_string(mark.stamp_ns) +
            " reason: " + Quoted({mark.reason, mark.reason_size}) + " }\n";
  }
  if (part.marks.omitted > 0) {
    field("marks_omitted", to_string(part.marks.omitted));
  }
  field("closed", status == PartStatus::kOpen ? "false" : "true");
  if (status == PartStatus::kOpen) {
    field("end_missing", "true");
  }
  if (status == PartStatus::kContinued) {
    field("continued", "true");
  }
  if (status == PartStatus::kRecovered) {
    field("recovered", "true");
  }
  return text;
}

bool SummarizeMeta(const std::string& text, MetaSummary* summary) {
  const auto has_line = [&text](const std::string& start) {
    return text.find('\n' + start) != std::string::npos;
  };
  summary->marked = has_line("marks {");
  summary->closed = has_line("closed: true");
  summary->recovered = has_line("recovered: true");
  summary->has_first_crash = has_line("first_crash: ");
  summary->first_crash = has_line("first_crash: true");
  return ReadField(text, "program: \"", 16, &summary->program) &&
         ReadField(text, "run_id: \"", 16, &summary->run_id) &&
         ReadField(text, "started_ns: ", 10, &summary->started_ns) &&
         ReadField(text, "part: ", 10, &summary->number);
}

std::string FormatFirstCrash(bool first_crash) {
  return first_crash ? "\nfirst_crash: true\n" : "\nfirst_crash: false\n";
}

std::string WithoutLauncherPid(std::string command) {
  const std::string group = "mainboard_default_";
  const size_t at = command.find(group);
  if (at != std::string::npos) {
    const size_t pid = at + group.size();
    command.erase(pid, command.find_first_not_of("0123456789", pid) - pid);
  }
  return command;
}

std::string HexId(uint64_t id) {
  char text[17];
  std::snprintf(text, sizeof(text), "%016" PRIx64, id);
  return text;
}

uint64_t StableHash(const std::string& bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : bytes) {
    hash = (hash ^ c) * 0x100000001b3;
  }
  return hash;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
