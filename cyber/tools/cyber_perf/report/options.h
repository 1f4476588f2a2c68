#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_OPTIONS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_OPTIONS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

class Observer;

struct TimeBound {
  int64_t ns = 0;
  // Whether `ns` counts from Report.origin_ns rather than from the epoch.
  bool relative = true;
};

struct AnalysisOptions {
  // How far apart a send and its receipt may lie. Must be positive.
  int64_t horizon_ns = 5'000'000'000;

  // Only messages sent, and runs begun, in this range count; both ends are
  // included. Events outside it still serve for pairing.
  std::optional<TimeBound> from;
  std::optional<TimeBound> to;

  // Which channels and tasks to report and to show the observer; all if unset.
  // Chains and processors take account of the others too.
  std::function<bool(absl::string_view name)> name_filter;

  // Each lists two or more channels.
  std::vector<std::vector<std::string>> chains;

  // Whether to fill in histograms and series.
  bool detailed = false;

  // Not owned.
  Observer* observer = nullptr;

  // Called every few milliseconds of work, on the thread that called Analyze.
  std::function<void(uint64_t bytes_read, uint64_t bytes_total)> progress;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_OPTIONS_H_
