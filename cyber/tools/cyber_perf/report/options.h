#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_OPTIONS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_OPTIONS_H_

#include <cstdint>
#include <functional>
#include <optional>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/clocks/given_offsets.h"
#include "cyber/tools/cyber_perf/explain/question.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/pairer.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

struct TimeBound {
  int64_t ns = 0;
  // Whether `ns` counts from Report.origin_ns rather than from the epoch.
  bool relative = true;
};

// Gets the same facts as the figures do, to export them, on their thread.
class Observer : public FactSink {
 public:
  // This comes before the facts of any event. `outline` has only `processes`,
  // `recordings`, `marks`, `clock_steps`, `clock_corrections`, `origin_ns`, and
  // the `blind_spans` that .meta files tell of. A fact's process is an index
  // into the first of these. `range` is the time that the report covers.
  virtual void Begin(const Report& outline, TimeSpan range) = 0;
};

struct CauseOptions {
  // The flags and paths that end each `explain` command, quoted for a shell.
  std::string arguments;
  // With a question, the report has its answer as its only explanation, and no
  // findings. `at` is put into it once the origin is known.
  std::optional<Question> question = std::nullopt;
  std::optional<TimeBound> at = std::nullopt;

  // Analyze() sets these two. The first is the time in which cases count, if
  // that is not the range of the figures. The second says whether `explain
  // --at` would read less than this analysis, and so see other usual times.
  std::optional<TimeSpan> range = std::nullopt;
  bool would_at_seek = false;
};

struct AnalysisOptions : PairingOptions {
  // How far apart a send and its receipt may lie. It must be positive.
  int64_t horizon_ns = kDefaultHorizonNs;

  // The offsets between machines that this leaves open are estimated.
  GivenOffsets clock_offsets;

  // Only messages sent, and runs begun, in this range count; both ends are
  // included. Events outside it still serve for pairing.
  std::optional<TimeBound> from;
  std::optional<TimeBound> to;

  // If it is set, and the trace has about this many events or more, only an
  // excerpt around that range or around `causes->at` is read, where that is
  // enough. The report's `excerpt` then says so.
  std::optional<int64_t> events_worth_seeking;

  // Relative times count from here. By default it is the earliest opening
  // stamp.
  std::optional<int64_t> origin_ns;

  // Whether to follow the main paths that recorded causes show, if `chains` is
  // empty.
  bool main_paths = false;

  // Whether to fill in histograms, and series of at most `max_steps` steps.
  bool detailed = false;
  int max_steps = 256;

  // Whether to read the trace once more, for the details and the exhibits that
  // a page has room for. It needs `causes`, and takes the place of `detailed`.
  bool for_page = false;

  // If it is set, findings have causes. The trace must not be growing.
  std::optional<CauseOptions> causes;

  // It is optional, and not owned.
  Observer* observer = nullptr;

  // It is called every few milliseconds of work, on the thread of Analyze().
  std::function<void(uint64_t bytes_read, uint64_t bytes_total)> progress;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_OPTIONS_H_
