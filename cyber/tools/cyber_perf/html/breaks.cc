#include "cyber/tools/cyber_perf/html/breaks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// Empty steps are a break if so many samples were to be expected in them.
constexpr double kManyMissing = 4;

// The steps from `first` up to `last`, which is not among them.
struct Steps {
  int length() const { return last - first; }

  int first;
  int last;
};

int64_t CountIn(const Series& series, Steps steps) {
  return series.count().empty()
             ? 0
             : std::accumulate(series.count().begin() + steps.first,
                               series.count().begin() + steps.last, int64_t{0});
}

// Returns the runs of steps without samples: that at the start, and those after
// each step with some. Many have a length of 0.
std::vector<Steps> EmptyRuns(const Series& series) {
  std::vector<Steps> runs = {{0, 0}};
  for (int step = 0; step < series.count_size(); ++step) {
    if (series.count(step) > 0) {
      runs.push_back({step + 1, step + 1});
    } else {
      ++runs.back().last;
    }
  }
  return runs;
}

// Returns the most empty steps in a row that are nothing unusual.
double UsualRunLength(const Series& series, std::vector<Steps> runs) {
  runs.erase(runs.begin());
  if (runs.empty()) {
    return INFINITY;
  }
  absl::c_sort(runs, [](Steps a, Steps b) { return a.length() < b.length(); });
  // Samples may come in bursts, so the median would be too short.
  const size_t usual = (runs.size() - 1) * 9 / 10;
  double steps = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    steps += runs[std::min(i, usual)].length() + 1;
  }
  const auto samples =
      static_cast<double>(CountIn(series, {0, series.count_size()}));
  return std::max(1.5 * runs[usual].length(), kManyMissing * steps / samples);
}

// Returns the index of the first of `steps` for which `holds`, or else their
// end.
template <typename Predicate>
int FirstOf(Steps steps, Predicate holds) {
  while (steps.first < steps.last && !holds(steps.first)) {
    ++steps.first;
  }
  return steps.first;
}

struct Label {
  Steps steps;
  const char* text;
  bool is_unseen = false;
};

// `label` gets each run of empty steps, and whether it is unusually long, which
// the one before the first sample never is. It returns nothing for no break.
template <typename MakeLabel>
std::vector<Break> FindBreaks(const Report& report, const Series& series,
                              const SpanSet& unseen, MakeLabel label) {
  const auto span_of = [&](Steps steps) {
    return TimeSpan{SpanOfStep(series, steps.first).begin_ns,
                    SpanOfStep(series, steps.last).begin_ns}
        .Within({report.begin_ns(), report.end_ns()});
  };
  const std::vector<Steps> runs = EmptyRuns(series);
  const double usual_ns =
      UsualRunLength(series, runs) * static_cast<double>(series.step_ns());
  std::vector<Break> breaks;
  for (const Steps run : runs) {
    // What is unseen divides a run.
    for (Steps seen = run; seen.first < run.last;
         seen = {seen.last + 1, run.last}) {
      seen.last = FirstOf(seen, [&](int step) {
        return unseen.Overlaps(SpanOfStep(series, step));
      });
      const std::optional<Label> found = label(
          seen, run.first > 0 &&
                    static_cast<double>(span_of(seen).length_ns()) > usual_ns);
      if (found && span_of(found->steps).length_ns() > 0) {
        breaks.push_back(
            {span_of(found->steps), found->text, found->is_unseen});
      }
    }
  }
  return breaks;
}

// Returns whether the trace shows that nothing was sent. A period is known only
// if the seqs follow on. After the last message there is none.
bool IsKnownSilence(const Channel& channel, Steps run) {
  const Series& sent = channel.messages_over_time();
  if (CountIn(sent, {run.last, sent.count_size()}) == 0) {
    return (channel.has_silence() || channel.has_open_period()) &&
           (channel.sent() == 0 || channel.unpaired() == 0);
  }
  return FirstOf(run, [&](int step) { return sent.rate_hz(step) < 0; }) ==
         run.last;
}

}  // namespace

TimeSpan SpanOfStep(const Series& series, int step) {
  const int64_t begin_ns = series.begin_ns() + step * series.step_ns();
  return {begin_ns, SaturatingAdd(begin_ns, series.step_ns())};
}

std::vector<Break> UnseenBreaks(const Report& report,
                                const std::set<absl::string_view>& paths) {
  std::vector<Break> breaks;
  const auto add = [&](TimeSpan span, std::string text) {
    if (span = span.Within({report.begin_ns(), report.end_ns()});
        span.length_ns() > 0) {
      breaks.push_back({span, std::move(text), /*is_unseen=*/true});
    }
  };
  for (int i = 1; i < report.recordings_size(); ++i) {
    add({report.recordings(i - 1).end_ns(), report.recordings(i).begin_ns()},
        "not recorded");
  }
  for (const BlindSpan& blind : report.blind_spans()) {
    if (paths.count(blind.path()) > 0) {
      add({blind.begin_ns(), blind.end_ns()},
          absl::StrCat("not seen: ", NameOf(blind.cause())));
    }
  }
  return breaks;
}

std::vector<Break> EmptyBreaks(const Report& report, const Channel& channel,
                               const SpanSet& unseen) {
  const Series& sent = channel.messages_over_time();
  const Series& missed = channel.missed_over_time();
  const bool has_receipts =
      channel.latency().count() > 0 || channel.has_missed_over_time();
  const auto label = [&](Steps run, bool is_long) -> std::optional<Label> {
    if (const int64_t misses = CountIn(missed, run); misses > 0) {
      run.first = run.first > 0 ? run.first : FirstOf(run, [&](int step) {
        return missed.count(step) > 0;
      });
      const bool is_sure =
          misses >= CountIn(sent, run) && channel.maybe_lost() == 0;
      return Label{run, is_sure              ? "all lost"
                        : channel.late() > 0 ? "lost, or later than the horizon"
                                             : "nothing received"};
    }
    if (!is_long) {
      return std::nullopt;
    }
    if (CountIn(sent, run) > 0) {
      return Label{run, "nothing received"};
    }
    if (!IsKnownSilence(channel, run)) {
      return Label{run, "no message in the trace", /*is_unseen=*/true};
    }
    return Label{run, channel.sent() > 0 ? "nothing sent" : "nothing received"};
  };
  return FindBreaks(report, has_receipts ? channel.latency_over_time() : sent,
                    unseen, label);
}

std::vector<Break> EmptyBreaks(const Report& report, const Chain& chain,
                               const SpanSet& unseen) {
  // A few outputs at the start of a trace always lack their inputs.
  const bool is_doubtful =
      chain.unpaired() * 100 > chain.latency().count() ||
      absl::c_any_of(report.channels(), [&](const Channel& channel) {
        return channel.unrecorded_sends() > 0 &&
               absl::c_linear_search(chain.channels(), channel.name());
      });
  return FindBreaks(
      report, chain.reaction_over_time(), unseen, [&](Steps run, bool is_long) {
        const char* const text =
            is_doubtful ? "nothing could be followed" : "nothing got through";
        return is_long ? std::optional(Label{run, text, is_doubtful})
                       : std::nullopt;
      });
}

std::vector<Break> EmptyBreaks(const Report& report, const Task& task,
                               const SpanSet& unseen) {
  const Series& runs = task.run_over_time();
  if (task.period_ns() == 0 && task.callbacks() == 0) {
    return {};  // It has no rhythm to miss.
  }
  return FindBreaks(report, runs, unseen, [&](Steps run, bool is_long) {
    // A long run leaves the steps that it covers without a beginning.
    const Steps idle = {
        FirstOf(run, [&](int step) { return runs.sum_ns(step) == 0; }),
        run.last};
    // A reader's task runs when it is made, maybe long before its first
    // message.
    const bool has_begun = CountIn(runs, {0, run.first}) > 2;
    return is_long && has_begun && 2 * idle.length() > run.length()
               ? std::optional(Label{idle, "no run"})
               : std::nullopt;
  });
}

}  // namespace apollo::cyber::perf
