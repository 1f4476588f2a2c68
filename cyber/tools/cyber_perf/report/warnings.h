#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_WARNINGS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_WARNINGS_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/figures/chain_figures.h"
#include "cyber/tools/cyber_perf/figures/channel_figures.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/file_tally.h"

namespace apollo::cyber::perf {

// Words what makes a report's figures uncertain. Each call looks at one
// subject, and adds a warning for each thing that is wrong with it.
class Warnings {
 public:
  explicit Warnings(const PairingContext& context) : context_(context) {}

  void OfCatalog(const Catalog& catalog);
  void OfFile(const TraceFile& file, const FileTally& tally);
  // The report's files and clock steps must be filled in.
  void OfClockSteps(const Report& report);
  void OfChannel(const Channel& channel, const ChannelFigures& figures);
  void OfTask(const Task& task);
  void OfHop(const Hop& hop, const HopFigures& figures);
  void OfStall(const StallNote& stall) { Add(kStall, stall.text); }
  void OfUnnamedEvents();

  // Writes only the first few of each kind, so that they do not hide the rest.
  void WriteTo(Report* report) const;

 private:
  // The report lists warnings in this order.
  enum Kind {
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
    kUnnamedEvents,
    kChainLowerBound,
    kChainUnpaired,
  };

  template <typename... Pieces>
  void Add(Kind kind, const Pieces&... pieces) {
    texts_[kind].push_back(absl::StrCat(pieces...));
  }

  // Adds "`subject`: 3 `noun`s`rest`", unless the count is 0.
  template <typename... Pieces>
  void AddCount(Kind kind, absl::string_view subject, int64_t count,
                absl::string_view noun, const Pieces&... rest);

  const PairingContext& context_;
  std::map<Kind, std::vector<std::string>> texts_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_WARNINGS_H_
