#include "cyber/tools/cyber_perf/simulation/scenario.h"

#include <algorithm>
#include <map>
#include <optional>

#include "cyber/tools/cyber_perf/simulation/faults.h"
#include "cyber/tools/cyber_perf/simulation/spoils.h"

namespace apollo::cyber::perf::simulation {

namespace {

constexpr char kSeveralRecordings[] = "several recordings";
constexpr char kOneFaultyRecording[] = "a fault in only one recording";

constexpr Nanos kFirstOrigin = 1'800'000'000 * kSecond;
constexpr Nanos kBreaks[] = {10 * kSecond, 300 * kSecond, 10'800 * kSecond};
constexpr int kPidsPerRecording = 100;
// A fault or a spoil that does not suit the system is drawn again.
constexpr int kAttempts = 20;

// A stock trace has no closing stamps. If all its processes go quiet together,
// it cannot be told from that of a shorter recording.
bool SeemsShorter(const Plan& plan, Random jitter) {
  if (!plan.is_stock) {
    return false;
  }
  std::map<Nanos, Nanos> traced;
  const History history = Play(plan, jitter);
  for (size_t i = 0; i < plan.processes.size(); ++i) {
    if (!history.events[i].empty()) {
      traced[plan.processes[i].life.begin] = history.events[i].back().time;
    }
  }
  Nanos end = kStagger;
  for (const auto& [first, last] : traced) {
    end = first <= end ? std::max(end, last) : end;
  }
  return plan.duration - end > kTellingAbsence;
}

std::vector<Fault> AddFaults(size_t count, Plan& plan, const Random& jitter,
                             Random& random) {
  std::vector<Fault> faults;
  for (int i = 0; i < kAttempts && faults.size() < count; ++i) {
    Plan faulty = plan;
    if (const std::optional<Fault> fault = TryFault(faulty, random);
        fault && !SeemsShorter(faulty, jitter)) {
      plan = faulty;
      faults.push_back(*fault);
    }
  }
  return faults;
}

std::vector<std::string> AddSpoils(size_t count,
                                   const std::vector<Fault>& faults,
                                   const History& history,
                                   std::vector<Trace>& traces, Random& random) {
  std::vector<std::string> spoils;
  for (int i = 0; i < kAttempts && spoils.size() < count; ++i) {
    Trace* victim = &random.OneOf(traces);
    Span when = AnyWindow(history.plan, random);
    if (!faults.empty() && random.Chance(70)) {
      // The margins hide the fault's aftermath too.
      const Fault& fault = random.OneOf(faults);
      victim = &traces[fault.program];
      when = {fault.when.begin - random.Between(0, 300 * kMilli),
              fault.when.end + random.Between(0, 2 * kSecond)};
    }
    if (const auto spoil = TrySpoil(traces, *victim, when, history, random)) {
      spoils.push_back(*spoil);
    }
  }
  return spoils;
}

int OneOrTwo(Random& random) { return random.Chance(75) ? 1 : 2; }

}  // namespace

Scenario MakeScenario(Tracing tracing, Random& random) {
  Scenario scenario;
  std::vector<std::string>& traits = scenario.traits;
  const Plan sound = SoundPlan(tracing, random, &traits);
  const int recordings = random.Chance(12) ? 1 + OneOrTwo(random) : 1;
  const int unlucky = random.Between(0, recordings - 1);
  const int fault_count = random.Chance(65) ? OneOrTwo(random) : 0;
  const int spoil_count =
      random.Chance(fault_count > 0 ? 55 : 25) ? OneOrTwo(random) : 0;
  if (recordings > 1) {
    traits.push_back(fault_count > 0 ? kOneFaultyRecording
                                     : kSeveralRecordings);
  }
  const size_t sound_traits = traits.size();

  Nanos origin = kFirstOrigin;
  for (int i = 0; i < recordings; ++i) {
    Plan plan = sound;
    const Random jitter(random.Between(0, kForever));
    const std::vector<Fault> faults =
        AddFaults(i == unlucky ? fault_count : 0, plan, jitter, random);
    for (const Fault& fault : faults) {
      traits.push_back(fault.name);
    }
    const History& history =
        scenario.recordings.emplace_back(Play(plan, jitter));
    std::vector<Trace>& traces = scenario.traces.emplace_back(
        Record(history, origin, (i + 1) * kPidsPerRecording, random));
    if (i == unlucky) {
      scenario.without_faults = Play(sound, jitter);
      for (const std::string& spoil :
           AddSpoils(spoil_count, faults, history, traces, random)) {
        traits.push_back(spoil);
        scenario.is_whole = false;
      }
    }
    // A clock that was stepped forward does not go back for the next recording.
    Nanos step = 0;
    for (const Trace& trace : traces) {
      step = std::max(step, trace.clock.step);
      scenario.is_whole &= trace.process.ending != Ending::kKilled;
    }
    origin += plan.duration + step + random.OneOf(kBreaks);
  }
  scenario.is_sound = traits.size() == sound_traits;
  return scenario;
}

std::vector<std::string> AllTraits(Tracing tracing) {
  std::vector<std::string> traits = {kSeveralRecordings, kOneFaultyRecording};
  for (const auto& names :
       {VarietyNames(tracing), FaultNames(), SpoilNames()}) {
    traits.insert(traits.end(), names.begin(), names.end());
  }
  return traits;
}

}  // namespace apollo::cyber::perf::simulation
