#include "cyber/tools/cyber_perf/clocks/link_survey.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/clocks/offset_fit.h"
#include "cyber/tools/cyber_perf/clocks/two_way_time.h"

namespace apollo::cyber::perf {

namespace {

// Traces of up to this much text are read whole, and so is a process this
// small.
constexpr uint64_t kShortTracesBytes = 8 << 20;
constexpr uint64_t kShortProcessBytes = 512 << 10;

// A stretch is this long at least, and should have this many messages each way.
constexpr int64_t kShortestStretchNs = 1'000'000'000;
constexpr int64_t kMessagesPerStretch = 32;
constexpr int64_t kLongestPeriodNs = 2'000'000'000;

// For each way between two machines, this many routes are to be matched at
// first, with this many attempts in all. Each takes a few guesses.
constexpr int kRoutesPerWay = 3;
constexpr int kAttemptsPerWay = 8;
constexpr int kGuessesPerSeq = 4;

// A link is read at evenly spread places, and then where its drift changed.
constexpr int kEvenPlaces = 16;
constexpr int kMaxRefinements = 6;
constexpr size_t kMaxPlacesPerRefinement = 12;

// Where traffic both ways begins or ends is found by bisection.
constexpr int kMaxBisections = 12;
constexpr size_t kMaxLapsesPerBisection = 6;

int64_t MiddleOf(TimeSpan span) { return span.begin_ns + span.length_ns() / 2; }

std::vector<TimeSpan> Longest(std::vector<TimeSpan> spans, size_t count) {
  absl::c_stable_sort(spans, [](TimeSpan a, TimeSpan b) {
    return a.length_ns() > b.length_ns();
  });
  spans.resize(std::min(spans.size(), count));
  return spans;
}

// Returns the parts of `life` before, between and after `two_way`, unless they
// are so short that one look has covered them.
std::vector<TimeSpan> LapsesOf(std::vector<TimeSpan> two_way, TimeSpan life) {
  std::vector<TimeSpan> lapses;
  int64_t since_ns = life.begin_ns;
  two_way.push_back({life.end_ns, life.end_ns});
  for (const TimeSpan span : two_way) {
    if (span.begin_ns - since_ns > kShortestStretchNs / 2) {
      lapses.push_back({since_ns, span.begin_ns});
    }
    since_ns = span.end_ns;
  }
  return lapses;
}

int64_t PeriodOf(SeqRun run) {
  return (run.back().stamp_ns - run.front().stamp_ns) /
         static_cast<int64_t>(run.back().seq - run.front().seq);
}

TimeSpan StretchAround(int64_t middle_ns, int64_t period_ns) {
  const int64_t half_ns =
      std::max(kShortestStretchNs,
               kMessagesPerStretch * std::min(period_ns, kLongestPeriodNs)) /
      2;
  return {Shifted(middle_ns, -half_ns), Shifted(middle_ns, half_ns)};
}

// Two processes between which messages pass, at one end of a link each.
struct Path {
  int near;
  int far;
  bool is_outward;
  int64_t period_ns;
  // How much longer than no time at all its fastest message seemed to take.
  int64_t delay_ns;
};

// What is known of a link so far.
struct Bearing {
  Bearing(const MachineLink& link, const Machines& machines)
      : near(link.near), far(link.far) {
    if (link.is_two_way) {
      fit = FitBothWays(link.Limits(), machines.all[far].life);
    } else {
      fit.pieces = {{link.LineOfMainWay(), {}}};
    }
    for (const Traffic& traffic : link.outward) {
      AddPath(traffic, /*is_outward=*/true);
    }
    for (const Traffic& traffic : link.inward) {
      AddPath(traffic, /*is_outward=*/false);
    }
    absl::c_stable_sort(paths, [](const Path& a, const Path& b) {
      return a.delay_ns < b.delay_ns;
    });
  }

  void AddPath(const Traffic& traffic, bool is_outward) {
    const std::vector<Crossing>& all = traffic.crossings;
    Path path = {is_outward ? traffic.writer : traffic.reader,
                 is_outward ? traffic.reader : traffic.writer, is_outward,
                 (all.back().sent_ns - all.front().sent_ns) /
                     static_cast<int64_t>(all.size()),
                 kMaxStampNs};
    for (const Crossing crossing : all) {
      const int64_t error_ns = is_outward ? fit.OffsetAt(crossing.arrived_ns)
                                          : -fit.OffsetAt(crossing.sent_ns);
      path.delay_ns =
          std::min(path.delay_ns, crossing.apparent_delay_ns() - error_ns);
    }
    paths.push_back(path);
  }

  int64_t OnNearClock(int64_t far_ns) const {
    return Shifted(far_ns, -fit.OffsetAt(far_ns));
  }

  int near;
  int far;
  OffsetFit fit;
  // The fastest come first.
  std::vector<Path> paths;
};

class Survey {
 public:
  Survey(const Machines& machines, MessageSample* sample)
      : machines_(machines), sample_(*sample) {}

  // Shows which channels a process has, and their seqs at two times.
  void Probe(int process) {
    const TimeSpan life = machines_.life_of[process];
    for (const int quarters : {1, 3}) {
      const int64_t at_ns = life.begin_ns + life.length_ns() / 4 * quarters;
      sample_.Read(process, StretchAround(at_ns, /*period_ns=*/0));
    }
  }

  std::vector<MachineLink> FollowLinks() {
    MatchRoutes();
    // One look at all processes shows which of them have the fastest messages.
    for (const Bearing& bearing : Bearings()) {
      ReadEveryProcess(bearing, FirstContactOf(bearing));
    }
    for (const Bearing& bearing : Bearings()) {
      const TimeSpan shared = SharedLifeOf(bearing);
      for (int place = 0; place <= kEvenPlaces; ++place) {
        ReadFastestPaths(
            bearing,
            shared.begin_ns + Prorated(shared.length_ns(), place, kEvenPlaces));
      }
    }
    for (int round = 0;; ++round) {
      std::vector<MachineLink> links = FindLinks(sample_, machines_);
      const uint64_t bytes_before = sample_.bytes_read();
      for (MachineLink& link : links) {
        link.near_looks = looks_[{link.near, link.far}];
        link.far_looks = looks_[{link.far, link.near}];
        const Bearing bearing(link, machines_);
        if (round < kMaxRefinements) {
          ReadWhereDriftChanged(bearing);
        }
        if (round < kMaxBisections) {
          NarrowLapses(link, bearing);
        }
      }
      if (sample_.bytes_read() == bytes_before) {
        return links;
      }
    }
  }

 private:
  // The probes of two processes seldom hold the same messages, so this looks
  // for the seqs of one in the other. The busiest routes need the least
  // reading.
  void MatchRoutes() {
    std::map<std::pair<int, int>, std::multimap<int64_t, Route>> ways;
    for (const Route route : FindRoutes(sample_, machines_)) {
      const MessageStream& sends = sample_.streams()[route.sends];
      const MessageStream& receipts = sample_.streams()[route.receipts];
      if (const std::vector<SeqRun> runs = receipts.Runs(); !runs.empty()) {
        ways[{machines_.machine_of[sends.process],
              machines_.machine_of[receipts.process]}]
            .emplace(PeriodOf(runs.front()), route);
      }
    }
    for (const auto& [way, routes_by_period] : ways) {
      int attempts = 0;
      int matched = 0;
      for (const auto& [period_ns, route] : routes_by_period) {
        if (matched < kRoutesPerWay && attempts++ < kAttemptsPerWay &&
            (FindSeqsOf(route.receipts, route.sends) ||
             FindSeqsOf(route.sends, route.receipts))) {
          ++matched;
        }
      }
    }
  }

  // Both are indexes of streams. Returns whether `other` now has some.
  bool FindSeqsOf(size_t stream, size_t other) {
    std::vector<uint64_t> seqs;
    if (const std::vector<SeqRun> runs = sample_.streams()[stream].Runs();
        !runs.empty()) {
      for (const SeqRun run : {runs.front(), runs.back()}) {
        seqs.push_back(run[run.size() / 2].seq);
      }
    }
    return absl::c_count_if(
               seqs, [&](uint64_t seq) { return FindSeq(other, seq); }) > 0;
  }

  // Guesses the time of a seq from the nearest run's period, and reads there.
  bool FindSeq(size_t stream, uint64_t seq) {
    const auto distance = [seq](SeqRun run) {
      return static_cast<double>(seq) -
             static_cast<double>(
                 std::clamp(seq, run.front().seq, run.back().seq));
    };
    for (int guess = 0; guess < kGuessesPerSeq; ++guess) {
      const int process = sample_.streams()[stream].process;
      const std::vector<SeqRun> runs = sample_.streams()[stream].Runs();
      if (runs.empty()) {
        return false;
      }
      const SeqRun run = *absl::c_min_element(runs, [&](SeqRun a, SeqRun b) {
        return std::abs(distance(a)) < std::abs(distance(b));
      });
      if (distance(run) == 0) {
        return true;
      }
      const Passage& end = distance(run) < 0 ? run.front() : run.back();
      const double at_ns = static_cast<double>(end.stamp_ns) +
                           distance(run) * static_cast<double>(PeriodOf(run));
      const TimeSpan life = machines_.life_of[process];
      if (at_ns < static_cast<double>(life.begin_ns) ||
          at_ns > static_cast<double>(life.end_ns)) {
        return false;
      }
      sample_.Read(process,
                   StretchAround(static_cast<int64_t>(at_ns), PeriodOf(run)));
    }
    return false;
  }

  std::vector<Bearing> Bearings() const {
    std::vector<Bearing> bearings;
    for (const MachineLink& link : FindLinks(sample_, machines_)) {
      bearings.emplace_back(link, machines_);
    }
    return bearings;
  }

  // From here on, times are on the far clock.

  TimeSpan SharedLifeOf(const Bearing& bearing) const {
    const TimeSpan far = machines_.all[bearing.far].life;
    const TimeSpan near = machines_.all[bearing.near].life;
    return far.Within(
        {Shifted(near.begin_ns, bearing.fit.OffsetAt(far.begin_ns)),
         Shifted(near.end_ns, bearing.fit.OffsetAt(far.end_ns))});
  }

  // The far process was probed there, so that much is read already.
  int64_t FirstContactOf(const Bearing& bearing) const {
    const TimeSpan life = machines_.life_of[bearing.paths.front().far];
    const TimeSpan shared = SharedLifeOf(bearing);
    const int64_t probed_ns = life.begin_ns + life.length_ns() / 4;
    return shared.Contains(probed_ns)
               ? probed_ns
               : shared.begin_ns + shared.length_ns() / 2;
  }

  void ReadEveryProcess(const Bearing& bearing, int64_t at_ns) {
    const int64_t period_ns = bearing.paths.front().period_ns;
    for (const int process : machines_.all[bearing.far].processes) {
      sample_.Read(process, StretchAround(at_ns, period_ns));
    }
    for (const int process : machines_.all[bearing.near].processes) {
      sample_.Read(process,
                   StretchAround(bearing.OnNearClock(at_ns), period_ns));
    }
  }

  void ReadFastestPaths(const Bearing& bearing, int64_t at_ns) {
    const int64_t near_ns = bearing.OnNearClock(at_ns);
    // The key is whether a way is outward. The value is null if no known path
    // of that way is alive, as after a restart.
    std::map<bool, const Path*> fastest;
    int64_t period_ns = 0;
    for (const Path& path : bearing.paths) {
      const Path*& known = fastest[path.is_outward];
      const auto lives = [&](int process, int64_t own_ns) {
        return !machines_.life_of[process]
                    .Within(StretchAround(own_ns, path.period_ns))
                    .empty();
      };
      if (known == nullptr && lives(path.far, at_ns) &&
          lives(path.near, near_ns)) {
        known = &path;
        period_ns = std::max(period_ns, path.period_ns);
      }
    }
    looks_[{bearing.far, bearing.near}].push_back(
        StretchAround(at_ns, period_ns));
    looks_[{bearing.near, bearing.far}].push_back(
        StretchAround(near_ns, period_ns));
    for (const auto& [is_outward, path] : fastest) {
      if (path == nullptr) {
        return ReadEveryProcess(bearing, at_ns);
      }
      ReadPath(bearing, *path, at_ns, period_ns);
    }
  }

  void ReadPath(const Bearing& bearing, const Path& path, int64_t at_ns,
                int64_t period_ns) {
    const int64_t near_ns =
        Shifted(bearing.OnNearClock(at_ns),
                AddShifts(0, path.is_outward ? -path.delay_ns : path.delay_ns));
    sample_.Read(path.far, StretchAround(at_ns, period_ns));
    sample_.Read(path.near, StretchAround(near_ns, period_ns));
  }

  void ReadWhereDriftChanged(const Bearing& bearing) {
    for (const TimeSpan gap :
         Longest(bearing.fit.unclear, kMaxPlacesPerRefinement)) {
      ReadFastestPaths(bearing, MiddleOf(gap));
    }
  }

  // The error bound grows throughout a lapse of the two-way traffic, so a lapse
  // should not seem longer than it was for want of reading.
  void NarrowLapses(const MachineLink& link, const Bearing& bearing) {
    const std::vector<TimeSpan> two_way =
        TwoWaySpans(link.Limits(), link.far_looks);
    if (two_way.empty()) {
      return;
    }
    for (const TimeSpan lapse :
         Longest(LapsesOf(two_way, SharedLifeOf(bearing)),
                 kMaxLapsesPerBisection)) {
      TimeSpan searched;
      for (const TimeSpan look : link.far_looks) {
        if (const int64_t at_ns = MiddleOf(look); lapse.Contains(at_ns)) {
          searched.Cover({at_ns, at_ns});
          // Slower paths may go on where the fastest are silent.
          for (const Path& path : bearing.paths) {
            ReadPath(bearing, path, at_ns, path.period_ns);
          }
        }
      }
      if (searched.empty()) {
        ReadFastestPaths(bearing, MiddleOf(lapse));
        continue;
      }
      if (lapse.begin_ns >= two_way.front().end_ns) {
        ReadFastestPaths(bearing,
                         MiddleOf({lapse.begin_ns, searched.begin_ns}));
      }
      if (lapse.end_ns <= two_way.back().begin_ns) {
        ReadFastestPaths(bearing, MiddleOf({searched.end_ns, lapse.end_ns}));
      }
    }
  }

  const Machines& machines_;
  MessageSample& sample_;
  // Where a machine was searched for its messages with another, on its clock.
  std::map<std::pair<int, int>, std::vector<TimeSpan>> looks_;
};

}  // namespace

std::vector<MachineLink> SurveyLinks(const Catalog& catalog,
                                     const Machines& machines,
                                     MessageSample* sample) {
  std::map<int, uint64_t> bytes_by_process;
  uint64_t total_bytes = 0;
  for (const Machine& machine : machines.all) {
    for (const int process : machine.processes) {
      total_bytes += bytes_by_process[process] =
          MessageSample::TextBytesOf(catalog.processes()[process]);
    }
  }
  const bool are_short = total_bytes <= kShortTracesBytes;
  Survey survey(machines, sample);
  for (const auto& [process, bytes] : bytes_by_process) {
    if (are_short || bytes <= kShortProcessBytes) {
      sample->ReadAll(process);
    } else {
      survey.Probe(process);
    }
  }
  return are_short ? FindLinks(*sample, machines) : survey.FollowLinks();
}

}  // namespace apollo::cyber::perf
