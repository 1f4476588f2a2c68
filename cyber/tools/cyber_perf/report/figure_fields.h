#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_FIGURE_FIELDS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_FIGURE_FIELDS_H_

#include <optional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/figures/chain_figures.h"
#include "cyber/tools/cyber_perf/figures/channel_figures.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/figures/task_figures.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Copies figures into the fields of a Report, whose processes and span must be
// filled in already.
class FigureFields {
 public:
  FigureFields(const Scope& scope, Report* report)
      : scope_(scope), report_(*report) {}

  const Channel& AddChannel(const ChannelFigures& figures);
  const Task& AddTask(const TaskGroup& group);
  const Chain& AddChain(const ChainFigures& figures);
  void AddSuggestedChain(const std::vector<std::string>& channels);

  // Utilization is over `window` if it is given, and otherwise over the time in
  // which the processor's process has events.
  void AddProcessors(const TaskFigures& tasks, std::optional<TimeSpan> window);

 private:
  void AddReader(const ChannelFigures& figures, const ReaderFigures& source,
                 Channel* channel) const;
  void FillCadence(const Cadence& cadence, Channel* channel) const;

  bool IsDetailed() const { return scope_.grid.steps > 0; }
  const std::string& PathOf(int process) const {
    return report_.processes(process).path();
  }
  Distribution DistributionOf(const Histogram& histogram) const;
  Series SeriesOf(const TimeSeries& source) const;
  Worst WorstOf(const WorstSample& sample) const;
  Stall StallOf(const OpenWait& wait) const;

  const Scope& scope_;
  Report& report_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_FIGURE_FIELDS_H_
