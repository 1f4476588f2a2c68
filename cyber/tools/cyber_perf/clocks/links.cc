#include "cyber/tools/cyber_perf/clocks/links.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/clocks/offset_fit.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxPartners = 8;

// The fastest messages of two channels between the same machines mostly take
// about the same time. It needs further proof that one is slower, and no proof
// is enough for more than the default horizon.
constexpr double kSameOffsetNs = 250'000'000;
constexpr int64_t kLongestDelayNs = 5'000'000'000;
// Only the longest matches are tried as the one to agree with.
constexpr size_t kMaxProposals = 64;
constexpr size_t kWeightIfConfirmed = 8;

// Without a telling rhythm, a longer round trip may as well be chance.
constexpr int64_t kLongestPlainRoundTripNs = 20'000'000;
// Of rival links that are equally likely, one wins if it needs an offset this
// many times smaller.
constexpr int64_t kClearlyNearer = 4;

// Two ways that overlap for less than this tell little of the drift.
constexpr int64_t kShortestOverlapNs = 500'000'000;
// A drift this near to its limit is where the search ended, and no measurement.
constexpr double kNearlyMaxDrift = 0.99 * kMaxDrift;

// Returns the time from the first limit of a kind to the last.
TimeSpan SpanOfKind(const std::vector<OffsetLimit>& limits, bool is_ceiling) {
  TimeSpan span;
  for (const OffsetLimit& limit : limits) {
    if (limit.is_ceiling == is_ceiling) {
      span.Cover({limit.at_ns, limit.at_ns});
    }
  }
  return span;
}

// If one way follows the other, a line gains room by tilting, so the line with
// the most room has a drift that no clock had.
bool ShowDrift(const std::vector<OffsetLimit>& limits) {
  const TimeSpan overlap =
      SpanOfKind(limits, /*is_ceiling=*/true)
          .Within(SpanOfKind(limits, /*is_ceiling=*/false));
  if (overlap.empty()) {
    return false;
  }
  const int64_t whole_ns = limits.back().at_ns - limits.front().at_ns;
  if (overlap.length_ns() >= whole_ns / 2) {
    return true;
  }
  return overlap.length_ns() >= kShortestOverlapNs &&
         std::abs(Corridor(limits).Middle().drift) < kNearlyMaxDrift;
}

// Returns the machines among `others` that are nearest in time to `machine`.
std::set<int> Nearest(int machine, const std::set<int>& others,
                      const Machines& machines) {
  const auto distance = [&](int other) {
    return std::abs(machines.all[other].life.begin_ns -
                    machines.all[machine].life.begin_ns);
  };
  std::vector<int> nearest(others.begin(), others.end());
  absl::c_stable_sort(nearest,
                      [&](int a, int b) { return distance(a) < distance(b); });
  nearest.resize(std::min(nearest.size(), kMaxPartners));
  return {nearest.begin(), nearest.end()};
}

// A match, as the pair of machines that it would link sees it.
struct Evidence {
  // These tell how far the far clock is ahead, give or take a delay, and when.
  int64_t offset_ns() const {
    return (is_outward ? 1 : -1) * match.fastest.apparent_delay_ns();
  }
  int64_t at_ns() const {
    return is_outward ? match.fastest.sent_ns : match.fastest.arrived_ns;
  }

  bool FitsClocksAsRecorded() const {
    const int64_t delay_ns = match.fastest.apparent_delay_ns();
    return delay_ns >= 0 && delay_ns <= kLongestDelayNs;
  }
  bool AgreesWith(const Evidence& other) const {
    const bool is_opposite = is_outward != other.is_outward;
    if (is_opposite && FitsClocksAsRecorded() && other.FitsClocksAsRecorded()) {
      return true;
    }
    // This is the round trip of opposite ways, or how much slower one is.
    const int64_t lead_ns = AddShifts(offset_ns(), -other.offset_ns());
    const auto extra_ns = static_cast<double>(
        is_opposite ? (is_outward ? lead_ns : -lead_ns) : std::abs(lead_ns));
    const double drifted_ns =
        kMaxDrift * static_cast<double>(std::abs(at_ns() - other.at_ns()));
    const double most_ns =
        match.rhythm.confirms() && other.match.rhythm.confirms()
            ? static_cast<double>(kLongestDelayNs)
            : kSameOffsetNs;
    return extra_ns >= -kSameOffsetNs - drifted_ns &&
           extra_ns <= most_ns + drifted_ns;
  }
  bool CompetesWith(const Evidence& other) const {
    return route.receipts == other.route.receipts &&
           match.CompetesWith(other.match);
  }
  size_t Weight() const {
    return match.crossings.size() *
           (match.rhythm.confirms() ? kWeightIfConfirmed : 1);
  }

  Route route;
  bool is_outward;
  RunMatch match;
};

using MachinePair = std::pair<int, int>;

std::map<MachinePair, std::vector<Evidence>> GatherEvidence(
    const MessageSample& sample, const Machines& machines) {
  std::map<MachinePair, std::vector<Evidence>> evidence;
  for (const Route route : FindRoutes(sample, machines)) {
    const MessageStream& sends = sample.streams()[route.sends];
    const MessageStream& receipts = sample.streams()[route.receipts];
    const int from = machines.machine_of[sends.process];
    const int to = machines.machine_of[receipts.process];
    const std::vector<SeqRun> send_runs = sends.Runs();
    for (const SeqRun received : receipts.Runs()) {
      for (const SeqRun sent : send_runs) {
        if (std::optional<RunMatch> match = RunMatch::Of(sent, received);
            match && !match->rhythm.refutes()) {
          evidence[std::minmax(from, to)].push_back(
              {route, from < to, *std::move(match)});
        }
      }
    }
  }
  return evidence;
}

// A writer that restarts uses its seqs again, so some matches are with the
// wrong run. Those disagree with one another, and the right ones do not.
std::vector<const Evidence*> LargestAgreement(
    const std::vector<Evidence>& all) {
  std::vector<const Evidence*> by_weight;
  by_weight.reserve(all.size());
  for (const Evidence& evidence : all) {
    by_weight.push_back(&evidence);
  }
  absl::c_stable_sort(by_weight, [](const Evidence* a, const Evidence* b) {
    return a->Weight() > b->Weight();
  });
  std::vector<const Evidence*> largest;
  size_t largest_weight = 0;
  for (size_t i = 0; i < std::min(all.size(), kMaxProposals); ++i) {
    std::vector<const Evidence*> agreeing;
    size_t weight = 0;
    for (const Evidence* evidence : by_weight) {
      if (evidence->AgreesWith(*by_weight[i])) {
        agreeing.push_back(evidence);
        weight += evidence->Weight();
      }
    }
    if (weight > largest_weight) {
      largest = std::move(agreeing);
      largest_weight = weight;
    }
  }
  return largest;
}

// Receipts that fit two writers say nothing, unless the rhythm decides.
std::vector<const Evidence*> WithoutAmbiguous(
    const std::vector<const Evidence*>& all) {
  std::map<size_t, std::vector<const Evidence*>> by_receipts;
  for (const Evidence* evidence : all) {
    by_receipts[evidence->route.receipts].push_back(evidence);
  }
  std::vector<const Evidence*> clear;
  for (const Evidence* evidence : all) {
    const auto is_as_likely = [&](const Evidence* other) {
      return other != evidence && other->CompetesWith(*evidence) &&
             (other->match.rhythm.confirms() ||
              !evidence->match.rhythm.confirms());
    };
    if (absl::c_none_of(by_receipts[evidence->route.receipts], is_as_likely)) {
      clear.push_back(evidence);
    }
  }
  return clear;
}

struct Candidate {
  std::pair<bool, bool> Likelihood() const {
    return {is_confirmed, link.is_two_way};
  }

  // Two machines may both write a channel, but only one wrote each message.
  bool LosesTo(const Candidate& rival) const {
    const bool is_likelier =
        Likelihood() != rival.Likelihood()
            ? Likelihood() > rival.Likelihood()
            : distance_ns < rival.distance_ns / kClearlyNearer;
    if (is_likelier || &rival == this || !SharesMachineWith(rival)) {
      return false;
    }
    return absl::c_any_of(evidence, [&](const Evidence* own) {
      return absl::c_any_of(rival.evidence, [&](const Evidence* other) {
        return own->CompetesWith(*other);
      });
    });
  }
  bool SharesMachineWith(const Candidate& other) const {
    return link.near == other.link.near || link.near == other.link.far ||
           link.far == other.link.near || link.far == other.link.far;
  }

  MachineLink link;
  std::vector<const Evidence*> evidence;
  bool is_confirmed = false;
  // How far apart the clocks would be.
  int64_t distance_ns = 0;
  int64_t round_trip_ns = kMaxStampNs;
};

std::optional<Candidate> Propose(MachinePair pair,
                                 const std::vector<Evidence>& all,
                                 const MessageSample& sample,
                                 const Machines& machines) {
  Candidate candidate = {{pair.first, pair.second, {}, {}},
                         WithoutAmbiguous(LargestAgreement(all))};
  MachineLink& link = candidate.link;
  RhythmTest rhythm;
  for (const Evidence* evidence : candidate.evidence) {
    rhythm.Add(evidence->match.rhythm);
    (evidence->is_outward ? link.outward : link.inward)
        .push_back({sample.streams()[evidence->route.sends].process,
                    sample.streams()[evidence->route.receipts].process,
                    evidence->match.crossings});
  }
  if (candidate.evidence.empty() || rhythm.refutes()) {
    return std::nullopt;
  }
  candidate.is_confirmed = rhythm.confirms();
  candidate.distance_ns = std::abs(candidate.evidence.front()->offset_ns());
  const TimeSpan far_life = machines.all[link.far].life;
  bool is_plausible = !far_life.Within(machines.all[link.near].life).empty();
  const std::vector<OffsetLimit> limits = link.Limits();
  link.is_two_way = ShowDrift(limits);
  if (link.is_two_way) {
    candidate.round_trip_ns = FitBothWays(limits, far_life).round_trip_ns;
    if (candidate.round_trip_ns < 0) {
      return std::nullopt;
    }
    is_plausible = candidate.round_trip_ns <= kLongestPlainRoundTripNs;
  }
  return candidate.is_confirmed || is_plausible
             ? std::optional(std::move(candidate))
             : std::nullopt;
}

}  // namespace

std::vector<Route> FindRoutes(const MessageSample& sample,
                              const Machines& machines) {
  const std::vector<MessageStream>& streams = sample.streams();
  const auto machine_of = [&](size_t stream) {
    return machines.machine_of[streams[stream].process];
  };
  std::map<uint32_t, std::vector<size_t>> sends_by_channel;
  for (size_t i = 0; i < streams.size(); ++i) {
    if (streams[i].is_sent()) {
      sends_by_channel[streams[i].channel].push_back(i);
    }
  }
  std::vector<Route> routes;
  for (size_t receipts = 0; receipts < streams.size(); ++receipts) {
    if (streams[receipts].is_sent()) {
      continue;
    }
    std::vector<size_t> fitting;
    std::set<int> senders;
    for (const size_t sends : sends_by_channel[streams[receipts].channel]) {
      if (streams[sends].MayShareWriterWith(streams[receipts])) {
        fitting.push_back(sends);
        senders.insert(machine_of(sends));
      }
    }
    if (senders.count(machine_of(receipts)) > 0) {
      continue;
    }
    senders = Nearest(machine_of(receipts), senders, machines);
    for (const size_t sends : fitting) {
      if (senders.count(machine_of(sends)) > 0) {
        routes.push_back({sends, receipts});
      }
    }
  }
  return routes;
}

std::vector<OffsetLimit> MachineLink::Limits(
    const MachineClock& near_clock) const {
  std::vector<OffsetLimit> limits;
  for (const Traffic& traffic : outward) {
    for (const auto [sent_ns, arrived_ns] : traffic.crossings) {
      limits.push_back({arrived_ns, arrived_ns - near_clock.Corrected(sent_ns),
                        /*is_ceiling=*/true});
    }
  }
  for (const Traffic& traffic : inward) {
    for (const auto [sent_ns, arrived_ns] : traffic.crossings) {
      limits.push_back({sent_ns, sent_ns - near_clock.Corrected(arrived_ns),
                        /*is_ceiling=*/false});
    }
  }
  absl::c_stable_sort(limits, [](const OffsetLimit& a, const OffsetLimit& b) {
    return a.at_ns < b.at_ns;
  });
  return limits;
}

OffsetLine MachineLink::LineOfMainWay(const MachineClock& near_clock) const {
  std::vector<OffsetLimit> limits = Limits(near_clock);
  const bool is_outward = SpanOfKind(limits, /*is_ceiling=*/true).length_ns() >=
                          SpanOfKind(limits, /*is_ceiling=*/false).length_ns();
  limits.erase(std::remove_if(limits.begin(), limits.end(),
                              [is_outward](const OffsetLimit& limit) {
                                return limit.is_ceiling != is_outward;
                              }),
               limits.end());
  return Corridor(limits).Middle();
}

std::vector<MachineLink> FindLinks(const MessageSample& sample,
                                   const Machines& machines) {
  const auto evidence = GatherEvidence(sample, machines);
  std::vector<Candidate> candidates;
  for (const auto& [pair, all] : evidence) {
    if (auto candidate = Propose(pair, all, sample, machines)) {
      candidates.push_back(*std::move(candidate));
    }
  }
  absl::c_stable_sort(candidates, [](const Candidate& a, const Candidate& b) {
    return a.round_trip_ns < b.round_trip_ns;
  });
  std::vector<MachineLink> links;
  for (const Candidate& candidate : candidates) {
    if (absl::c_none_of(candidates, [&](const Candidate& rival) {
          return candidate.LosesTo(rival);
        })) {
      links.push_back(candidate.link);
    }
  }
  return links;
}

}  // namespace apollo::cyber::perf
