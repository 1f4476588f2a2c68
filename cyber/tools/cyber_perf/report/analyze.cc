#include "cyber/tools/cyber_perf/report/analyze.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/clocks/align_machines.h"
#include "cyber/tools/cyber_perf/pairing/edge_survey.h"
#include "cyber/tools/cyber_perf/report/pipeline.h"
#include "cyber/tools/cyber_perf/report/seeking.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

namespace {

enum class MissingChannel { kIsError, kIsAllowed };

// The main paths show within this many events.
constexpr int64_t kEventsForMainPaths = 2'000'000;

struct Reading {
  Report report;
  // These were recorded, or suggested by timing.
  EdgeSet edges;
  ChainPlan plan;
};

// What is read. The excerpt is null for all of it.
struct Trace {
  const Catalog& catalog;
  const std::vector<TimelineStep>& clock_steps;
  const Excerpt* excerpt = nullptr;
};

absl::StatusOr<Reading> Read(const Trace& trace, const AnalysisOptions& options,
                             const ChainPlan& plan,
                             MissingChannel missing_channel,
                             const Focus* focus = nullptr) {
  const auto& [catalog, clock_steps, excerpt] = trace;
  uint64_t total_bytes = 0;
  for (const TraceProcess& process : catalog.processes()) {
    for (const TraceFile& part : process.parts) {
      total_bytes += part.size;
    }
  }

  Merger merger(catalog, Growth::kNone, excerpt);
  Pipeline pipeline(catalog, clock_steps, Growth::kNone, options, plan, focus);
  CYBER_PERF_RETURN_IF_ERROR(ReadAhead(&merger, [&](const Batch& batch) {
    pipeline.Add(batch);
    if (options.progress) {
      options.progress(std::min(batch.bytes_read, total_bytes), total_bytes);
    }
  }));

  Pairer& pairer = pipeline.pairer();
  if (const std::optional<std::string> name = pairer.MissingChainChannel();
      name && missing_channel == MissingChannel::kIsError) {
    return Error("the chain names ", name->empty() ? "\"\"" : *name,
                 ", but the trace has no such channel; a report without a "
                 "chain lists those that it has");
  }
  pairer.Settle(pairer.now_ns(), SettleMode::kEndOfTrace);
  EdgeSet edges;
  for (const fact::Edge& edge : pipeline.Edges()) {
    edges.emplace(edge.from, edge.to);
  }
  return Reading{pipeline.TakeReport(merger), std::move(edges), plan};
}

// A trace without causes shows its edges only once it has been read. So if a
// chain has a hop without any link, a second reading may find a way for it.
absl::StatusOr<Reading> ReadWithChains(const Trace& trace,
                                       const AnalysisOptions& options,
                                       MissingChannel missing_channel) {
  absl::StatusOr<EdgeSet> recorded = EdgeSet();
  if (!options.chains.empty() || options.main_paths) {
    recorded =
        SurveyEdges(trace.catalog, trace.excerpt,
                    options.chains.empty() ? kEventsForMainPaths : INT64_MAX);
    CYBER_PERF_RETURN_IF_ERROR(recorded.status());
  }
  const ChainPlan plan = PlanChains(options, *recorded);
  absl::StatusOr<Reading> reading = Read(trace, options, plan, missing_channel);
  CYBER_PERF_RETURN_IF_ERROR(reading.status());
  const bool lacks_links = absl::c_any_of(
      reading->report.chains(),
      [](const Chain& chain) { return chain.latency().count() == 0; });
  if (lacks_links && !options.chains.empty() && options.observer == nullptr) {
    for (const Chain& chain : reading->report.chains()) {
      for (const Hop& hop : chain.hops()) {
        if (!hop.rule().empty()) {
          reading->edges.emplace(hop.from(), hop.to());
        }
      }
    }
    if (const ChainPlan better = PlanChains(options, reading->edges);
        better != plan) {
      reading = Read(trace, options, better, missing_channel);
      CYBER_PERF_RETURN_IF_ERROR(reading.status());
    }
  }
  return reading;
}

absl::StatusOr<Report> AnalyzeTrace(const Trace& trace,
                                    const AnalysisOptions& options,
                                    MissingChannel missing_channel) {
  AnalysisOptions first_options = options;
  if (options.for_page) {
    first_options.detailed = false;
    first_options.causes.reset();
  }
  absl::StatusOr<Reading> reading =
      ReadWithChains(trace, first_options, missing_channel);
  CYBER_PERF_RETURN_IF_ERROR(reading.status());
  if (options.for_page) {
    const Focus focus = ChooseFocus(std::exchange(reading->report, {}));
    reading = Read(trace, options, reading->plan, missing_channel, &focus);
    CYBER_PERF_RETURN_IF_ERROR(reading.status());
  }
  return std::move(reading->report);
}

}  // namespace

absl::StatusOr<Report> Analyze(const std::vector<std::string>& paths,
                               const AnalysisOptions& options) {
  for (const std::vector<std::string>& chain : options.chains) {
    if (chain.size() < 2) {
      return Error("a chain needs two or more channels");
    }
  }
  absl::StatusOr<Catalog> catalog = Catalog::FromPaths(paths);
  CYBER_PERF_RETURN_IF_ERROR(catalog.status());
  const absl::StatusOr<Alignment> alignment =
      AlignMachines(options.clock_offsets, &*catalog);
  CYBER_PERF_RETURN_IF_ERROR(alignment.status());
  return AnalyzeWithSeeking(
      *catalog, options,
      [&](const AnalysisOptions& its_options, const Excerpt* excerpt) {
        return AnalyzeTrace({*catalog, alignment->steps, excerpt}, its_options,
                            MissingChannel::kIsError);
      });
}

absl::Status AnalyzeEachRecording(
    const std::vector<std::string>& paths, const AnalysisOptions& options,
    const std::function<void(int, const Report&)>& consume) {
  absl::StatusOr<Catalog> catalog = Catalog::FromPaths(paths);
  CYBER_PERF_RETURN_IF_ERROR(catalog.status());
  CYBER_PERF_RETURN_IF_ERROR(
      AlignMachines(options.clock_offsets, &*catalog).status());
  const Lives lives(*catalog, Growth::kNone);
  std::vector<Catalog> recordings(lives.recordings.size());
  for (size_t i = 0; i < lives.processes.size(); ++i) {
    for (TraceFile& part : catalog->processes()[i].parts) {
      recordings[lives.processes[i].recording].Add(std::move(part),
                                                   Growth::kNone);
    }
  }
  for (size_t i = 0; i < recordings.size(); ++i) {
    const absl::StatusOr<Report> report =
        AnalyzeTrace({recordings[i], {}}, options, MissingChannel::kIsAllowed);
    CYBER_PERF_RETURN_IF_ERROR(report.status());
    consume(static_cast<int>(i), *report);
  }
  return absl::OkStatus();
}

}  // namespace apollo::cyber::perf
