#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_QUESTION_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_QUESTION_H_

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

// What `cyber_perf explain` is asked about, besides its chain.
struct Question {
  // Orders cases by how well they answer it, the best one last.
  using Rank = std::pair<int64_t, int64_t>;

  bool is_specific() const { return seq || at_ns || took_ns; }

  // `span` runs from when the case was sent or due, and `begin_ns` is when its
  // run began. Returns nothing for a case with another seq.
  std::optional<Rank> RankOf(TimeSpan span, int64_t begin_ns,
                             std::optional<uint64_t> its_seq) const;

  // A glob for a channel, a reader or a task, or "" for any.
  std::string name;
  // With none of these, the slowest is meant.
  std::optional<uint64_t> seq;
  std::optional<int64_t> at_ns;
  // This chooses among the cases that fit the others equally well.
  std::optional<int64_t> took_ns = std::nullopt;
};

inline std::optional<Question::Rank> Question::RankOf(
    TimeSpan span, int64_t begin_ns, std::optional<uint64_t> its_seq) const {
  if (seq && seq != its_seq) {
    return std::nullopt;
  }
  int64_t fit = 0;
  if (at_ns) {
    // A report cuts its times off at the millisecond.
    const TimeSpan meant = {*at_ns, *at_ns + 999'999};
    fit = meant.Contains(span.begin_ns) || meant.Contains(begin_ns)
              ? 1
              : std::min(
                    {int64_t{0}, *at_ns - span.begin_ns, span.end_ns - *at_ns});
  }
  return Rank{fit, took_ns
                       ? -std::abs(SaturatingAdd(span.length_ns(), -*took_ns))
                       : span.length_ns()};
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_QUESTION_H_
