#include "cyber/tools/cyber_perf/analysis/analyze.h"

#include <algorithm>

#include "cyber/tools/cyber_perf/analysis/analysis.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/merger.h"
#include "cyber/tools/cyber_perf/trace/read_ahead.h"
#include "cyber/tools/cyber_perf/trace/text.h"

namespace apollo {
namespace cyber {
namespace perf {

namespace {

uint64_t TotalBytes(const Catalog& catalog) {
  uint64_t total = 0;
  for (const TraceProcess& process : catalog.processes()) {
    for (const TraceFile& part : process.parts) {
      total += part.size;
    }
  }
  return total;
}

}  // namespace

bool Analyze(const std::vector<std::string>& paths,
             const AnalysisOptions& options, Report* report,
             std::string* error) {
  for (const std::vector<std::string>& chain : options.chains) {
    if (chain.size() < 2) {
      *error = "a chain needs two or more channels";
      return false;
    }
  }
  Catalog catalog;
  if (!catalog.AddPaths(paths, error)) {
    return false;
  }
  const uint64_t total_bytes = TotalBytes(catalog);

  Analysis analysis(&catalog, Growth::kNone, options);
  Merger merger(&catalog, Growth::kNone);
  ReadAhead(&merger, [&](const Batch& batch) {
    analysis.Consume(batch);
    if (options.progress) {
      options.progress(std::min(batch.bytes_read, total_bytes), total_bytes);
    }
  });
  if (!merger.refusal().empty()) {
    *error = merger.refusal();
    return false;
  }
  if (const std::string name = analysis.UnknownChainChannel(); !name.empty()) {
    *error = Concat("the chain names ", name,
                    ", but the trace has no such channel; a report without a "
                    "chain lists those that it has");
    return false;
  }
  analysis.Settle(analysis.now_ns(), Patience::kNone);
  analysis.Fill(std::nullopt, report);
  return true;
}

}  // namespace perf
}  // namespace cyber
}  // namespace apollo
