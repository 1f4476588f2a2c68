#include "cyber/tools/cyber_perf/simulation/faults.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf::simulation {

namespace {

// Each public method causes one kind of fault, and returns the program that it
// struck, or nothing if the plan has no place for it.
class Saboteur {
 public:
  using Victim = std::optional<int>;

  Saboteur(Plan& plan, Random& random)
      : plan_(plan), random_(random), when_(AnyWindow(plan, random)) {}

  Span when() const { return when_; }

  Victim KillWriter() { return End(AnyWriter(), Ending::kKilled); }
  Victim KillAndRecoverWriter() {
    return End(AnyWriter(), Ending::kKilledAndRecovered);
  }
  Victim ExitEarly() { return End(AnyWriter(), Ending::kExit); }
  Victim KillReader() {
    const Reader& reader = AnyReader();
    return End(reader, AnyKilling());
  }

  Victim Restart() {
    const Ending ending = random_.Chance(30) ? Ending::kExit : AnyKilling();
    const Victim victim = End(AnyWriter(), ending);
    if (victim) {
      Process again = plan_.processes[*victim];
      again.life = {when_.end, plan_.duration};
      again.ending = Ending::kExit;
      plan_.processes.push_back(again);
    }
    return victim;
  }

  Victim Deafen() {
    Reader& reader = AnyReader();
    return Befall(reader,
                  {PerhapsForever(), /*delay=*/0, /*lost_percent=*/100});
  }

  Victim Lose() {
    Reader& reader = AnyReader();
    return Befall(reader, {when_, /*delay=*/0, Percent(5, 60)});
  }

  Victim Duplicate() {
    Reader& reader = AnyReader();
    // A duplicate could pass for another writer's lost message of that seq.
    const int lost = plan_.WritersOf(reader.input) == 1 ? Percent(0, 20) : 0;
    return Befall(reader, {when_, /*delay=*/0, lost, Percent(10, 60)});
  }

  Victim SpikeLatency() {
    Reader& reader = AnyReader();
    if (random_.Chance(50)) {
      when_.end = when_.begin + reader.period;
    }
    const Nanos most = random_.Chance(70) ? 100 * kMilli : 2 * kSecond;
    return Befall(reader, {when_, random_.Between(2 * kMilli, most)});
  }

  Victim PassHorizon() {
    Reader& reader = AnyReader();
    return Befall(reader, {PerhapsForever(),
                           random_.Between(5'100 * kMilli, 8 * kSecond)});
  }

  Victim Mute() {
    Task& writer = AnyWriter();
    writer.muted = PerhapsForever();
    return writer.program;
  }

  Victim Slow() {
    Task& task = AnyTask();
    return SlowDown(task, task.period * Percent(10, 400) / 100);
  }

  Victim Hang() {
    when_.end = kForever;
    return SlowDown(AnyTask(), kForever);
  }

  Victim Starve() {
    Task& task = AnyTask();
    task.starved = PerhapsForever();
    return task.program;
  }

  Victim Overload() {
    Task& task = AnyTask();
    PerhapsForever();
    return SlowDown(task, task.period * Percent(40, 75) / 100);
  }

  Victim OverflowQueue() {
    Reader* stage = AnyStage();
    if (stage == nullptr) {
      return std::nullopt;
    }
    stage->queue_size = random_.Between(1, 4);
    return SlowDown(*stage, stage->period * Percent(150, 600) / 100);
  }

  Victim OverlapJobs() { return HandOver(Reader::kAsyncJob); }

  Victim SendFromWorker() {
    const Victim victim = HandOver(Reader::kWorkerThread);
    if (victim) {
      plan_.AddTimer(*victim, "bystander", Percent(60, 88), random_);
    }
    return victim;
  }

  Victim ShareOutput() {
    const Reader* stage = AnyStage();
    if (stage == nullptr || IsOfService(stage->output)) {
      return std::nullopt;
    }
    plan_.AddSecondStage(*stage, stage->program, random_);
    Reader& second = plan_.readers.front();
    return SlowDown(second, second.period * Percent(20, 150) / 100);
  }

 private:
  int Percent(int low, int high) { return random_.Between(low, high); }

  // Half of the time, this lets the fault last until the recording ends.
  Span PerhapsForever() {
    when_.end = random_.Chance(50) ? kForever : when_.end;
    return when_;
  }

  Ending AnyKilling() {
    return random_.Chance(50) ? Ending::kKilled : Ending::kKilledAndRecovered;
  }

  Reader& AnyReader() { return random_.OneOf(plan_.readers); }

  Reader* AnyStage() {
    return random_.OneOf(plan_.readers, [](const Reader& reader) {
      return !reader.output.empty();
    });
  }

  Task& AnyWriter() {
    if (Reader* stage = AnyStage(); stage != nullptr && random_.Chance(50)) {
      return *stage;
    }
    return *random_.OneOf(
        plan_.timers, [](const Timer& timer) { return !timer.output.empty(); });
  }

  Task& AnyTask() {
    if (random_.Chance(40)) {
      return random_.OneOf(plan_.timers);
    }
    return AnyReader();
  }

  // Only one module ends early, so that the recording itself goes on.
  Victim End(const Task& task, Ending ending) {
    Process& process = plan_.processes[task.program];
    const bool one_has_ended =
        absl::c_any_of(plan_.processes, [&](const Process& other) {
          return !other.is_tool && other.life.end < plan_.duration - kStagger;
        });
    // In a stock trace, a listener that dies looks like one that leaves.
    const bool seems_to_leave = plan_.is_stock && !plan_.Sends(task.program);
    if (one_has_ended || seems_to_leave ||
        !process.life.Contains(when_.begin)) {
      return std::nullopt;
    }
    process.life.end = when_.begin;
    process.ending = ending;
    return task.program;
  }

  // A mishap strikes the way to a process, and so all of its readers there.
  Victim Befall(const Reader& reader, const Mishap& mishap) {
    for (Reader& other : plan_.readers) {
      if (other.program == reader.program && other.input == reader.input) {
        other.mishap = mishap;
      }
    }
    return reader.program;
  }

  Victim SlowDown(Task& task, Nanos extra_work) {
    task.slow = when_;
    task.extra_work = extra_work;
    return task.program;
  }

  // Only one stage hands its work over, so that it has the pool to itself.
  Victim HandOver(Reader::Sender sender) {
    Reader* stage = AnyStage();
    if (stage == nullptr ||
        absl::c_any_of(plan_.readers, [](const Reader& reader) {
          return reader.sender != Reader::kCallback;
        })) {
      return std::nullopt;
    }
    stage->sender = sender;
    if (plan_.records_flows && sender == Reader::kWorkerThread) {
      stage->passes_causes = random_.Chance(50);
    }
    PerhapsForever();
    return SlowDown(*stage, stage->period * Percent(90, 280) / 100);
  }

  Plan& plan_;
  Random& random_;
  Span when_;
};

constexpr struct {
  const char* name;
  Saboteur::Victim (Saboteur::*cause)();
} kFaults[] = {
    {"a killed writer", &Saboteur::KillWriter},
    {"a killed and recovered writer", &Saboteur::KillAndRecoverWriter},
    {"an early exit", &Saboteur::ExitEarly},
    {"a restart", &Saboteur::Restart},
    {"a killed reader", &Saboteur::KillReader},
    {"a deaf reader", &Saboteur::Deafen},
    {"loss", &Saboteur::Lose},
    {"duplicates", &Saboteur::Duplicate},
    {"a latency spike", &Saboteur::SpikeLatency},
    {"latency beyond the horizon", &Saboteur::PassHorizon},
    {"a silent writer", &Saboteur::Mute},
    {"a slow task", &Saboteur::Slow},
    {"a hung task", &Saboteur::Hang},
    {"a starved task", &Saboteur::Starve},
    {"high load", &Saboteur::Overload},
    {"a queue that overflows", &Saboteur::OverflowQueue},
    {"overlapping jobs", &Saboteur::OverlapJobs},
    {"sends from a worker thread", &Saboteur::SendFromWorker},
    {"one process's stages on one channel", &Saboteur::ShareOutput},
};

}  // namespace

std::optional<Fault> TryFault(Plan& plan, Random& random) {
  const auto& fault = random.OneOf(kFaults);
  Saboteur saboteur(plan, random);
  if (const Saboteur::Victim victim = (saboteur.*fault.cause)()) {
    return Fault{fault.name, *victim, saboteur.when()};
  }
  return std::nullopt;
}

std::vector<std::string> FaultNames() { return NamesIn(kFaults); }

Span AnyWindow(const Plan& plan, Random& random) {
  const Nanos latest_end = plan.duration - kStagger - 2 * kSecond;
  const Nanos begin = random.Between(kStagger + kSecond, latest_end - kSecond);
  return {begin, random.Between(begin + 400 * kMilli,
                                std::min(begin + 8 * kSecond, latest_end))};
}

}  // namespace apollo::cyber::perf::simulation
