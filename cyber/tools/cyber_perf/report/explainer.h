#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_EXPLAINER_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_EXPLAINER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/explain/casebook.h"
#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// What a finding speaks of.
struct Topic {
  Explanation::Subject subject;
  // As in Explanation.name.
  std::string name;
  // A moment of the very message or run that it cites, if it cites one.
  std::optional<int64_t> at_ns = std::nullopt;
  // A shorter case cannot account for what it tells of.
  int64_t least_ns = 0;
};

// Chooses among the cases of a finished Casebook, and puts them into words.
class Explainer {
 public:
  // The first two must outlive this, and the report must have its figures.
  // The options say how each command that an explanation gives must end.
  Explainer(const Casebook& casebook, const Report& report,
            const CauseOptions& options);

  // Returns the case that the casebook's question asks for, if there is one.
  std::optional<Explanation> Answer() const;

  // Returns the earliest death of a process while others went on, if any.
  std::optional<Explanation> FirstDeath() const;

  // Returns the cases in the subjects' albums, and the slowest dead ends.
  std::vector<Exhibit> Exhibits() const;

  // The rest are for findings, and so leave out a cause that is not notable.

  // Prefers the case that the topic cites, unless only the slowest has a cause.
  std::optional<Explanation> Of(const Topic& topic) const;
  // Returns the slowest case of the subjects with the costliest causes.
  std::vector<Explanation> Costliest() const;

 private:
  enum class Causes { kAll, kNotable };

  std::vector<const Subject*> SubjectsInQuestion() const;
  std::optional<Explanation> ExplainMissing(const Subject& subject) const;
  Explanation Outline(const Subject& subject) const;
  Explanation Explain(const Subject& subject, const Case& chosen,
                      Causes causes) const;
  Exhibit ExhibitOf(const Subject& subject, const Case& shown) const;
  Cause CauseOf(const Subject& subject, const Case& chosen) const;
  void AddNotes(const Case& chosen, Explanation* explanation) const;
  std::string CommandFor(const Explanation& explanation) const;

  const Casebook& casebook_;
  const Report& report_;
  const CauseOptions options_;
  // These leave out most tasks whose callbacks are a subject.
  std::vector<const Subject*> subjects_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_EXPLAINER_H_
