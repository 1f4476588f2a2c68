#include "cyber/tools/cyber_perf/report/phrases.h"

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

std::string LabelOf(const Report& report, const std::string& path) {
  for (const Process& process : report.processes()) {
    if (process.path() == path) {
      return process.label();
    }
  }
  return path;
}

std::string RelativeTime(const Report& report, int64_t stamp_ns) {
  return FormatOffset(stamp_ns - report.origin_ns());
}

std::string SeqAndTime(const Report& report, const Worst& worst) {
  return absl::StrCat("seq ", worst.seq(), " at ",
                      RelativeTime(report, worst.at_ns()));
}

std::vector<StallNote> DescribeStalls(const Report& report) {
  std::vector<StallNote> notes;
  const auto note = [&](const std::string& subject, const Stall& stall,
                        absl::string_view what, absl::string_view rest) {
    if (stall.length_ns() > 0) {
      notes.push_back(
          {subject, stall.length_ns(),
           absl::StrCat(subject, " ", what, " at ",
                        RelativeTime(report, stall.at_ns()), rest, " process ",
                        LabelOf(report, stall.path()), " went on for ",
                        FormatDuration(stall.length_ns()), ".")});
    }
  };
  for (const Channel& channel : report.channels()) {
    note(channel.name(), channel.silence(), "fell silent", ", while");
    for (const Reader& reader : channel.readers()) {
      note(channel.name(), reader.silence(), "stopped reaching a reader",
           ", while the sends and its");
    }
  }
  for (const Task& task : report.tasks()) {
    note(task.name(), task.unfinished_run(), "began a run",
         " that never ended, while");
    note(task.name(), task.unfinished_wait(), "was woken",
         " and never ran, while");
  }
  absl::c_stable_sort(notes, [](const StallNote& a, const StallNote& b) {
    return a.length_ns > b.length_ns;
  });
  return notes;
}

}  // namespace apollo::cyber::perf
