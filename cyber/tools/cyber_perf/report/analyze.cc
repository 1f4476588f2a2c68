#include "cyber/tools/cyber_perf/report/analyze.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/report/pipeline.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

namespace {

enum class MissingChannel { kIsError, kIsAllowed };

absl::StatusOr<Report> AnalyzeCatalog(
    const Catalog& catalog, const std::vector<TimelineStep>& clock_steps,
    const AnalysisOptions& options, MissingChannel missing_channel) {
  uint64_t total_bytes = 0;
  for (const TraceProcess& process : catalog.processes()) {
    for (const TraceFile& part : process.parts) {
      total_bytes += part.size;
    }
  }

  Merger merger(catalog, Growth::kNone);
  Pipeline pipeline(catalog, clock_steps, Growth::kNone, options);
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
  return pipeline.TakeReport(merger);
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
  const std::vector<TimelineStep> clock_steps = AlignClocks(&*catalog);
  return AnalyzeCatalog(*catalog, clock_steps, options,
                        MissingChannel::kIsError);
}

absl::Status AnalyzeEachRecording(
    const std::vector<std::string>& paths, const AnalysisOptions& options,
    const std::function<void(int, const Report&)>& consume) {
  absl::StatusOr<Catalog> catalog = Catalog::FromPaths(paths);
  CYBER_PERF_RETURN_IF_ERROR(catalog.status());
  AlignClocks(&*catalog);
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
        AnalyzeCatalog(recordings[i], {}, options, MissingChannel::kIsAllowed);
    CYBER_PERF_RETURN_IF_ERROR(report.status());
    consume(static_cast<int>(i), *report);
  }
  return absl::OkStatus();
}

}  // namespace apollo::cyber::perf
