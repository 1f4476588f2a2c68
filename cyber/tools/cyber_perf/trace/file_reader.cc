#include "cyber/tools/cyber_perf/trace/file_reader.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/line_parser.h"

namespace apollo::cyber::perf {

FileReader::FileReader(TraceFile* file, int process, ReadContext* context)
    : file_(*file),
      tally_(file->tally),
      process_(process),
      context_(*context),
      written_offset_(file->offset),
      shift_ns_(file->shift_ns),
      opened_(file->offset > 0),
      within_line_(file->offset > 0) {}

bool FileReader::Read(std::vector<Event>* events) {
  if (!context_.refusal.empty()) {
    return false;
  }
  if (!input_) {
    input_.emplace(file_.path);
  }
  const absl::string_view block = input_->Read(file_.offset, &context_.block);
  tally_.failure = input_->problem();

  size_t used = block.rfind('\n') + 1;
  partial_line_ =
      block.find_first_not_of(" \r", used) != absl::string_view::npos;
  if (used > 0) {
    absl::string_view lines = block.substr(0, used);
    if (file_.offset == 0) {
      lines = WithoutByteOrderMark(lines);
    } else if (within_line_) {
      const size_t rest = lines.find('\n') + 1;
      lines.remove_prefix(rest);
      written_offset_ += rest;
      // Unless reading began here, this is the end of a damaged line.
      if (line_ > 0) {
        CountBadLine(++line_);
      }
    }
    within_line_ = false;
    ReadLines(lines, events);
  } else if (block.size() == kMaxLineBytes) {
    // A power cut leaves runs of zeros where data never reached the disk.
    if (block.back() != '\0') {
      ++line_;
      Refuse(absl::StrCat("the line is longer than the limit of ",
                          Counted(kMaxLineBytes, "byte")));
    }
    used = block.size();
    written_offset_ += used;
    within_line_ = true;
  }
  file_.offset += used;
  context_.bytes_read += used;
  return used > 0 && context_.refusal.empty();
}

__attribute__((flatten)) void FileReader::ReadLines(
    absl::string_view lines, std::vector<Event>* events) {
  while (!lines.empty()) {
    // Parsed in place: to copy fields that were just stored stalls the core.
    Event& event = events->emplace_back();
    absl::string_view name;
    LineType type = LineType::kEvent;
    size_t length = ParseUsualLine(lines, &event, &name);
    if (length == 0) {
      length = lines.find('\n') + 1;
      type = ParseLine(lines.substr(0, length - 1), &event, &name);
    }
    const absl::string_view line(lines.data(), length - 1);
    lines.remove_prefix(length);
    ++line_;
    if (type != LineType::kEvent) {
      events->pop_back();
    }
    if (type == LineType::kBlank) {
      continue;
    }
    if (closing_line_ != 0) {
      CountBadLine(closing_line_);
      closing_line_ = 0;
    }
    if (written_offset_ >= next_step_offset_) {
      PassClockSteps();
    }
    written_offset_ += line.size() + (line.back() == '\r' ? 0 : 1);

    if (type == LineType::kEvent) {
      event.source = context_.sources.Find(event.kind, process_, name);
      if (event.source == SourceTable::kRefused) {
        events->pop_back();
        Refuse(context_.sources.refusal());
        return;
      }
      event.stamp_ns = Shifted(event.stamp_ns, shift_ns_);
      if (!IsBackDated(event)) {
        if (previous_ns_ - event.stamp_ns > tally_.step_back_ns) {
          tally_.step_back_ns = previous_ns_ - event.stamp_ns;
          tally_.step_back_line = line_;
        }
        previous_ns_ = event.stamp_ns;
      }
      ++tally_.events;
      opened_ = true;
    } else if (type == LineType::kStamp) {
      AcceptStamp();
    } else if (type == LineType::kUnknown) {
      ++tally_.events;
      ++tally_.unknown_events;
    } else {
      CountBadLine(line_);
    }
  }
}

void FileReader::AcceptStamp() {
  closing_line_ = opened_ ? line_ : 0;
  opened_ = true;
}

void FileReader::CountBadLine(int64_t line) {
  ++tally_.events;
  if (tally_.bad_lines++ == 0) {
    tally_.first_bad_line = line;
  }
}

void FileReader::PassClockSteps() {
  next_step_offset_ = UINT64_MAX;
  for (; file_.meta && steps_passed_ < file_.meta->steps.size();
       ++steps_passed_) {
    const Meta::Step& step = file_.meta->steps[steps_passed_];
    if (step.offset > written_offset_) {
      next_step_offset_ = step.offset;
      return;
    }
    shift_ns_ = AddShifts(shift_ns_, -step.step_ns);
  }
}

void FileReader::Refuse(absl::string_view cause) {
  context_.refusal = absl::StrCat(Printable(file_.path), ":",
                                  std::to_string(line_), ": ", cause);
}

void FileReader::Finish() {
  tally_.truncated = partial_line_ || within_line_;
  tally_.closed = closing_line_ != 0;
  file_.finished = true;
}

}  // namespace apollo::cyber::perf
