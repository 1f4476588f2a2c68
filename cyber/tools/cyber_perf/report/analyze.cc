#include "cyber/tools/cyber_perf/report/analyze.h"

#include <algorithm>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/analysis.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/merger.h"
#include "cyber/tools/cyber_perf/trace/read_ahead.h"

namespace apollo::cyber::perf {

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

bool AnalyzeInto(const std::vector<std::string>& paths,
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
    *error =
        absl::StrCat("the chain names ", name,
                     ", but the trace has no such channel; a report without a "
                     "chain lists those that it has");
    return false;
  }
  analysis.Settle(analysis.now_ns(), Patience::kNone);
  analysis.Fill(std::nullopt, report);
  return true;
}

absl::StatusOr<Report> Analyze(const std::vector<std::string>& paths,
                               const AnalysisOptions& options) {
  Report report;
  std::string error;
  if (!AnalyzeInto(paths, options, &report, &error)) {
    return absl::UnknownError(error);
  }
  return report;
}

}  // namespace apollo::cyber::perf
