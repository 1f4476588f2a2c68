#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_PIPELINE_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_PIPELINE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/base/call_queue.h"
#include "cyber/tools/cyber_perf/explain/casebook.h"
#include "cyber/tools/cyber_perf/figures/figures.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/pairing/fact_relay.h"
#include "cyber/tools/cyber_perf/pairing/pairer.h"
#include "cyber/tools/cyber_perf/report/chain_plan.h"
#include "cyber/tools/cyber_perf/report/focus.h"
#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/event_extent.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

// Connects the steps of an analysis: events go to the Pairer, its facts to the
// Figures, the Casebook and the observer, and the figures into a Report. Those
// three get the facts on a thread of their own. Not thread-safe.
class Pipeline {
 public:
  // `clock_steps` is what AlignClocks() gave. It follows the chains of `plan`,
  // not those of the options. The catalog must outlive this, and so must the
  // focus if there is one.
  Pipeline(const Catalog& catalog, std::vector<TimelineStep> clock_steps,
           Growth growth, const AnalysisOptions& options, ChainPlan plan = {},
           const Focus* focus = nullptr);
  Pipeline(const Pipeline&) = delete;  // Its members refer to one another.
  ~Pipeline() { counting_.Finish(); }

  // Does not touch the catalog, so a Merger may be reading it on another
  // thread.
  void Add(const Batch& batch);

  // Must be called whenever the catalog has changed.
  void UpdateProcesses();

  Pairer& pairer() { return pairer_; }

  // Returns the edges that were recorded, and for the channels that have none
  // of those, the ones that timing suggests.
  std::vector<fact::Edge> Edges();

  // Makes the next report one of a live view. See Scope.
  void SetWindow(TimeSpan window, int64_t now_ns);

  // Reports on what has been settled since the previous call. Call
  // UpdateProcesses() between two.
  Report TakeReport(const Merger& merger);

 private:
  void Settle();
  Report Outline() const;
  void AddConclusions(const std::vector<StallNote>& stalls, Report* report);

  const Catalog& catalog_;
  const std::vector<TimelineStep> clock_steps_;
  const Growth growth_;
  const ChainPlan plan_;
  const int64_t origin_ns_;
  const TimeSpan range_;
  EventExtent events_;
  Coverage coverage_;
  const PairingContext context_;
  // The other thread has a copy of the extent, as of the last settling.
  EventExtent settled_events_;
  const PairingContext settled_context_;
  Scope scope_;
  Figures figures_{scope_};
  // It is null unless causes are wanted.
  const std::unique_ptr<Casebook> casebook_;
  const CauseOptions cause_options_;
  CallQueue counting_;
  FactRelay relay_;
  Pairer pairer_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_PIPELINE_H_
