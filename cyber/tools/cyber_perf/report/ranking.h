#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_RANKING_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_RANKING_H_

#include <optional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/report/explainer.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// A finding that a report may have room for.
struct Candidate {
  Finding::Severity severity;
  // This orders findings of one severity. It is the time at stake, or a rank.
  double weight;
  std::string subject;
  std::string text;
  // What `explain` could tell more about.
  std::optional<Topic> topic = std::nullopt;
  // It is set if the text already gives the cause.
  std::optional<Cause> cause = std::nullopt;
  // A sentence on where the time went, which follows if no cause does.
  std::string hint = {};
};

// Adds the most important candidates to the report. With an explainer, each
// gets its cause and its command, and causes that none of them has may take
// their places. Each cause is told once.
void AddMostImportant(std::vector<Candidate> candidates,
                      const Explainer* explainer, Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_RANKING_H_
