#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_PHRASES_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_PHRASES_H_

// Wording that findings, warnings and the outputs have in common.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Returns the process that has `path`, or an empty one. This and LabelOf()
// search all processes, so a loop should use a ProcessIndex instead.
const Process& ProcessAt(const Report& report, const std::string& path);

// Returns the short name of the process that has `path`.
std::string LabelOf(const Report& report, const std::string& path);

// Does the same for many paths. The report must outlive it.
class ProcessIndex {
 public:
  explicit ProcessIndex(const Report& report);

  const Process& At(absl::string_view path) const;
  const std::string& LabelOf(absl::string_view path) const {
    return At(path).label();
  }

 private:
  std::map<absl::string_view, const Process*> by_path_;
};

// Returns "+1.234 s", counted from the report's origin.
std::string RelativeTime(const Report& report, int64_t stamp_ns);

// Returns "seq 7 at +1.234 s".
std::string SeqAndTime(const Report& report, const Worst& worst);

// Returns all its channels, joined by commas. Chain.name may have only the
// ends.
std::string FullNameOf(const Chain& chain);

// Returns "TASK in PROGRAM" for an entry of Task.programs.
std::string TitleOfPart(const Task& part);

// A task as one program has it.
struct TaskRow {
  // Its name, or TitleOfPart() if several programs have a task of that name.
  std::string title;
  const Task* task;
};

// Returns a row for each task and program. The rows point into `report`.
std::vector<TaskRow> TasksApart(const Report& report);

// Returns a few words, such as "a pause".
const char* NameOf(BlindSpan::Cause cause);

// These say what happened and what to do, in sentences.
std::string Describe(const Report& report, const BlindSpan& blind);
std::string Describe(const Report& report, const ClockPair& clocks);

// Returns the rest of a sentence that begins with some of a hop's outputs.
const char* Describe(fact::UntracedSend::Reason reason);

// Returns whether it has an `early_end` that was not an exit.
bool HasDiedEarly(const Process& process);

// Returns a sentence on a process that has an `early_end`.
std::string DescribeEarlyEnd(const Report& report, const Process& process);

struct StallNote {
  std::string subject;  // The channel or the task.
  int64_t length_ns;
  std::string text;
  // Whether the finding on its process's early end says as much.
  bool is_of_early_end = false;
};

// Returns a sentence for each Stall in the report, the longest first.
std::vector<StallNote> DescribeStalls(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_PHRASES_H_
