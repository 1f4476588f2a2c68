#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_REPORT_WRITER_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_REPORT_WRITER_H_

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/histogram.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/report/scope.h"
#include "cyber/tools/cyber_perf/report/time_series.h"

namespace apollo::cyber::perf {

// In the order in which the report lists them.
enum class WarningKind {
  kSkippedFile,
  kUnusableMeta,
  kUnreadRest,
  kDroppedEvents,
  kMissingPart,
  kEditedFile,
  kBadLines,
  kTruncated,
  kUnknownEvents,
  kClockStep,
  kDisorder,
  kStall,
  kNegativeLatency,
  kUnrecordedSends,
  kMaybeLost,
  kUnpaired,
  kWriterNotTraced,
  kCloseCalls,
  kRepeatedDispatch,
  kStrayStages,
  kUnmatchedSwaps,
  kUntimedRuns,
  kUnnamed,
  kChainLowerBound,
  kChainUnpaired,
};

// Puts what the trackers have gathered into a Report.
class ReportWriter {
 public:
  // `spans` has the time in which each process has events.
  ReportWriter(const Scope& scope, const std::vector<TimeSpan>& spans,
               Report* report)
      : scope_(scope), spans_(spans), report_(*report) {}

  Report& report() { return report_; }
  bool detailed() const { return scope_.detailed(); }

  const std::string& PathOf(int process) const {
    return scope_.processes[process].path;
  }

  void Fill(const Histogram& histogram, Distribution* distribution) const {
    histogram.Fill(scope_.detailed(), distribution);
  }

  void Fill(const TimeSeries& source, Series* series) const {
    source.Fill(scope_.grid, series);
  }

  void Fill(const WorstSample& sample, Worst* worst) const {
    if (sample.process >= 0) {
      worst->set_value_ns(sample.value_ns);
      worst->set_at_ns(sample.at_ns);
      worst->set_seq(sample.seq);
      worst->set_path(PathOf(sample.process));
    }
  }

  // The stall of a wait that began at `since_ns` and lasted to the process's
  // last event, or to `until_ns`; nothing if it is not long enough to be one.
  std::optional<Stall> StallOf(int process, int64_t since_ns,
                               int64_t longest_ended_ns,
                               int64_t until_ns = kMaxStampNs) const {
    constexpr int64_t kShortestNs = 1'000'000'000;
    const int64_t end_ns = std::min(until_ns, spans_[process].end_ns);
    const int64_t length_ns = end_ns - since_ns;
    if (since_ns == kNoStamp || length_ns < kShortestNs ||
        length_ns / 2 < longest_ended_ns ||
        scope_.processes[process].blind.Overlap(since_ns, end_ns)) {
      return std::nullopt;
    }
    Stall stall;
    stall.set_at_ns(since_ns);
    stall.set_length_ns(length_ns);
    stall.set_path(PathOf(process));
    return stall;
  }

  template <typename... Pieces>
  void Warn(WarningKind kind, const Pieces&... pieces) {
    warnings_[kind].push_back(absl::StrCat(pieces...));
  }

  // Writes the warnings: only the first few of a kind, lest they hide the rest.
  void FlushWarnings() {
    constexpr size_t kMaxOfAKind = 10;
    for (auto& [kind, texts] : warnings_) {
      if (texts.size() > kMaxOfAKind) {
        const std::string more =
            FormatCount(static_cast<int64_t>(texts.size() - kMaxOfAKind));
        texts.resize(kMaxOfAKind);
        texts.back() += absl::StrCat(" (And ", more, " more like this.)");
      }
      for (const std::string& text : texts) {
        report_.add_warnings(text);
      }
    }
    warnings_.clear();
  }

 private:
  const Scope& scope_;
  const std::vector<TimeSpan>& spans_;
  Report& report_;
  std::map<WarningKind, std::vector<std::string>> warnings_;
};

// A process as sentences give it.
inline std::string LabelOf(const Report& report, const std::string& path) {
  for (const Process& process : report.processes()) {
    if (process.path() == path) {
      return process.label();
    }
  }
  return path;
}

// A stamp as sentences give it: "+1.234 s", from the report's origin.
inline std::string RelativeTime(const Report& report, int64_t stamp_ns) {
  const int64_t ms = (stamp_ns - report.origin_ns()) / 1'000'000;
  return absl::StrCat(ms < 0 ? "-" : "+", std::to_string(std::abs(ms) / 1000),
                      ".", std::to_string(1000 + std::abs(ms) % 1000).substr(1),
                      " s");
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_REPORT_WRITER_H_
