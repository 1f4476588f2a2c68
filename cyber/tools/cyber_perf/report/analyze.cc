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

absl::StatusOr<Report> Analyze(const std::vector<std::string>& paths,
                               const AnalysisOptions& options) {
  for (const std::vector<std::string>& chain : options.chains) {
    if (chain.size() < 2) {
      return Error("a chain needs two or more channels");
    }
  }
  absl::StatusOr<Catalog> catalog = Catalog::FromPaths(paths);
  CYBER_PERF_RETURN_IF_ERROR(catalog.status());
  uint64_t total_bytes = 0;
  for (const TraceProcess& process : catalog->processes()) {
    for (const TraceFile& part : process.parts) {
      total_bytes += part.size;
    }
  }

  std::vector<TimelineStep> clock_steps = AlignClocks(&*catalog);
  Merger merger(*catalog, Growth::kNone);
  Pipeline pipeline(*catalog, std::move(clock_steps), Growth::kNone, options);
  CYBER_PERF_RETURN_IF_ERROR(ReadAhead(&merger, [&](const Batch& batch) {
    pipeline.Add(batch);
    if (options.progress) {
      options.progress(std::min(batch.bytes_read, total_bytes), total_bytes);
    }
  }));

  Pairer& pairer = pipeline.pairer();
  if (const std::optional<std::string> name = pairer.MissingChainChannel()) {
    return Error("the chain names ", name->empty() ? "\"\"" : *name,
                 ", but the trace has no such channel; a report without a "
                 "chain lists those that it has");
  }
  pairer.Settle(pairer.now_ns(), SettleMode::kEndOfTrace);
  return pipeline.TakeReport(merger);
}

}  // namespace apollo::cyber::perf
