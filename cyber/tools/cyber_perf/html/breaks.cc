#include "cyber/tools/cyber_perf/html/breaks.h"

#include <algorithm>
#include <numeric>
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

// Returns the runs of steps without samples that follow each step with some.
// Many have a length of 0.
std::vector<Steps> EmptyRuns(const Series& series) {
  std::vector<Steps> runs;
  for (int step = 0; step < series.count_size(); ++step) {
    if (series.count(step) > 0) {
      runs.push_back({step + 1, step + 1});
    } else if (!runs.empty()) {
      ++runs.back().last;
    }
  }
  return runs;
}

// Returns the most empty steps in a row that are nothing unusual.
double UsualRunLength(const Series& series, std::vector<Steps> runs) {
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

// `describe` gets each run of empty steps, and whether it is unusually long. It
// returns "" if that is no break.
template <typename Describe>
std::vector<Break> FindBreaks(const Report& report, const Series& series,
                              const SpanSet& unseen, Describe describe) {
  std::vector<Break> breaks;
  const std::vector<Steps> runs = EmptyRuns(series);
  if (runs.empty()) {
    return breaks;
  }
  const double usual_length = UsualRunLength(series, runs);
  for (const Steps run : runs) {
    // What is unseen divides a run.
    Steps seen = {run.first, run.first};
    for (; seen.last <= run.last; ++seen.last) {
      if (seen.last < run.last &&
          !unseen.Overlaps(SpanOfStep(series, seen.last))) {
        continue;
      }
      const TimeSpan span = TimeSpan{SpanOfStep(series, seen.first).begin_ns,
                                     SpanOfStep(series, seen.last).begin_ns}
                                .Within({report.begin_ns(), report.end_ns()});
      const bool is_long = static_cast<double>(span.length_ns()) >
                           usual_length * static_cast<double>(series.step_ns());
      if (std::string text = describe(seen, is_long);
          span.length_ns() > 0 && !text.empty()) {
        breaks.push_back({span, std::move(text), /*is_unseen=*/false});
      }
      seen.first = seen.last + 1;
    }
  }
  return breaks;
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
  if (channel.latency().count() == 0) {
    return EmptyBreaks(
        report, sent, unseen,
        channel.sent() > 0 ? "nothing sent" : "nothing received");
  }
  return FindBreaks(
      report, channel.latency_over_time(), unseen,
      [&](Steps run, bool is_long) {
        const int64_t sends = CountIn(sent, run);
        if (const int64_t missed = CountIn(channel.missed_over_time(), run);
            missed > 0) {
          return missed >= sends && channel.maybe_lost() == 0
                     ? "all lost"
                     : "nothing received";
        }
        return !is_long ? "" : sends > 0 ? "nothing received" : "nothing sent";
      });
}

std::vector<Break> EmptyBreaks(const Report& report, const Series& series,
                               const SpanSet& unseen, const std::string& text) {
  return FindBreaks(report, series, unseen,
                    [&](Steps, bool is_long) { return is_long ? text : ""; });
}

}  // namespace apollo::cyber::perf
