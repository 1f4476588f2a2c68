#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_UNSEEN_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_UNSEEN_H_

#include <map>
#include <vector>

#include "cyber/tools/cyber_perf/figures/figures.h"
#include "cyber/tools/cyber_perf/report/clock_check.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"

namespace apollo::cyber::perf {

// Works out what each figure did not see, and why.
class UnseenFinder {
 public:
  // `report` must have its processes, and gets its pairs of clocks here. The
  // arguments must outlive this.
  UnseenFinder(const Catalog& catalog, const Figures& figures, Report* report);

  // `channel` must have its counts and its latencies already. They get their
  // uncertainty, and are taken out if the clocks leave only their spread.
  void Fill(const ChannelFigures& figures, Channel* channel) const;
  void Fill(const TaskGroup& group, Task* task) const;
  void Fill(const ConsumerFigures::Named& figures, Consumer* consumer) const;
  void Fill(const ChainFigures& figures, Chain* chain) const;

 private:
  void FindWhatConcernsAll(const Catalog& catalog);
  void FindUnnotedDrops(const ChannelFigures& channel);
  void FindMisplacedProcesses();
  void FindUnwitnessedEnds();

  Unseen Explain(const UnseenTime& time) const;
  // Returns what is unseen of the processes, apart from their blind spans.
  Unseen BesidesBlindSpans(const std::vector<int>& processes) const;
  Unseen OfReceipts(const ChannelFigures& figures,
                    const Channel& channel) const;
  Unseen OfWritersClocks(const std::vector<int>& writers,
                         int64_t repeats) const;
  Unseen OfClocks(const ChannelFigures& figures, const Channel& channel) const;
  void FillUncertainty(const ChannelFigures& figures, Channel* channel) const;
  Unseen FillUncertainty(const ChainFigures& figures, Chain* chain) const;

  const Scope& scope_;
  const Report& report_;
  const ClockCheck clocks_;
  std::map<absl::string_view, const ChannelFigures*> channels_by_name_;
  // Nothing tells which channels and tasks this belongs to.
  Unseen concerning_all_;
  // This concerns the figures that rest on writer ids and on names of readers.
  Unseen missing_ids_;
  // Gaps in a writer's seq give these away.
  std::map<int, Unseen> unnoted_drops_by_process_;
  std::map<int, Unseen> misplaced_by_process_;
  std::map<int, Unseen> unwitnessed_by_process_;
};

// Returns the fact as the report has it.
BlindSpan BlindSpanOf(const Report& report, int process,
                      const fact::BlindSpan& blind);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_UNSEEN_H_
