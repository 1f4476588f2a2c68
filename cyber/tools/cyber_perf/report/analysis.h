#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_ANALYSIS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_ANALYSIS_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/report/chain_tracker.h"
#include "cyber/tools/cyber_perf/report/channel_tracker.h"
#include "cyber/tools/cyber_perf/report/dataflow.h"
#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/report/scope.h"
#include "cyber/tools/cyber_perf/report/task_tracker.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/merger.h"
#include "cyber/tools/cyber_perf/trace/timeline.h"

namespace apollo::cyber::perf {

// Hands merged events to the trackers, and gathers their figures in a report.
class Analysis {
 public:
  // Aligns the catalog's clocks, so it comes before the Merger. The catalog
  // must outlive this.
  Analysis(Catalog* catalog, Growth growth, AnalysisOptions options);

  // Takes note of changes to the catalog.
  void UpdateProcesses();

  // Does not touch the catalog, so a Merger may be at work on it.
  void Consume(const Batch& batch);

  // Makes the trackers deal with what they hold.
  void Settle(int64_t now_ns, Patience patience);

  // The latest stamp of the last batch.
  int64_t now_ns() const { return now_ns_; }

  // Names a channel that a chain has and the trace lacks, or is empty.
  std::string UnknownChainChannel() const;

  // Overwrites `report`. `span` replaces that of the events, if it is given.
  void Fill(const std::optional<TimeSpan>& span, Report* report) const;

  // Forgets the figures of channels and tasks, but not what is in flight.
  void ResetFigures();

 private:
  struct ChainUse {
    ChainTracker* chain;
    size_t position;
  };

  struct ChannelEntry {
    std::string name;
    bool shown = false;
    std::vector<ChainUse> chain_uses;
    // Null if the channel is neither shown nor in a chain.
    std::unique_ptr<ChannelTracker> tracker;
  };

  // Where the events of a source go.
  struct Route {
    int process = 0;
    TaskState* task = nullptr;
    Port* port = nullptr;
    ChannelTracker* channel = nullptr;
    // Null until the process receives on the channel.
    ChannelReader* reader = nullptr;
    // Null if there are none.
    const std::vector<ChainUse>* chain_uses = nullptr;
  };

  void SetRange();
  void AddRoute(const Source& source);
  void AddChannel(std::string name);
  void RouteTransport(const Event& event, Route* route);
  void RouteScheduler(const Event& event, const Route& route);
  bool IsShown(const std::string& name) const;
  Patience PatienceForNow() const;
  void FillOutline(Report* report) const;
  void FillChannels(ReportWriter* writer) const;

  const Catalog& catalog_;
  const Growth growth_;
  const AnalysisOptions options_;
  const std::vector<TimelineStep> clock_steps_;
  int64_t origin_ns_ = 0;
  Scope scope_;

  TaskTracker tasks_{scope_};
  Dataflow dataflow_{tasks_};
  std::deque<ChainTracker> chains_;
  // By the index of their name.
  std::deque<ChannelEntry> channels_;
  // By source.
  std::vector<Route> routes_;
  bool has_unnamed_ = false;

  int64_t now_ns_ = 0;
  size_t events_since_settling_ = 0;
  int64_t events_in_range_ = 0;
  // Of each process's events in range.
  std::vector<TimeSpan> spans_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_ANALYSIS_H_
