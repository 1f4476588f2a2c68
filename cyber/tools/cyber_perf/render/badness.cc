#include "cyber/tools/cyber_perf/render/badness.h"

#include <algorithm>

#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// The share is that of `bad` in `bad` and `others` together.
Badness Share(Badness::Kind kind, int64_t bad, int64_t others) {
  const auto part = static_cast<double>(bad);
  return bad > 0 ? Badness{kind, part / (part + static_cast<double>(others))}
                 : Badness();
}

}  // namespace

Badness BadnessOf(const Stall& stall) {
  return stall.length_ns() > 0
             ? Badness{Badness::kStall, static_cast<double>(stall.length_ns())}
             : Badness();
}

Badness BadnessOfFigures(const Reader& reader) {
  return std::max(
      {Share(Badness::kLoss, reader.lost(), reader.received()),
       Share(Badness::kMaybeMissed, reader.maybe_lost(), reader.received()),
       Slowness(reader.latency().max_ns())});
}

Badness BadnessOfFigures(const Consumer& consumer) {
  return std::max(
      {Share(Badness::kSkips, consumer.skipped(), consumer.callbacks()),
       Share(Badness::kMaybeMissed, consumer.maybe_skipped(),
             consumer.callbacks()),
       Slowness(consumer.queue_time().max_ns()),
       Slowness(consumer.callback_time().max_ns())});
}

Badness BadnessOfFigures(const Task& task) {
  return std::max({task.starved() ? Badness{Badness::kStall, 0} : Badness(),
                   Share(Badness::kOverruns, task.overruns(),
                         task.runs() - task.overruns()),
                   Slowness(task.run_time().max_ns()),
                   Slowness(task.wait().max_ns())});
}

Badness BadnessOf(const Reader& reader) {
  return std::max(BadnessOf(reader.silence()), BadnessOfFigures(reader));
}

Badness BadnessOf(const Consumer& consumer) {
  return std::max(BadnessOf(consumer.stall()), BadnessOfFigures(consumer));
}

Badness BadnessOf(const Task& task) {
  return std::max({BadnessOf(task.unfinished_run()),
                   BadnessOf(task.unfinished_wait()), BadnessOfFigures(task)});
}

Badness BadnessOf(const Channel& channel) {
  Badness worst =
      std::max(BadnessOf(channel.silence()), BadnessOf(channel.deaf_start()));
  for (const Reader& reader : channel.readers()) {
    worst = std::max(worst, BadnessOf(reader));
  }
  return worst;
}

Badness BadnessOf(const Service& service) {
  return std::max(Share(Badness::kLoss, service.unanswered(),
                        service.calls() - service.unanswered()),
                  Slowness(service.round_trip().max_ns()));
}

Badness BadnessOf(const Chain& chain) {
  return std::max(BadnessOf(chain.no_reaction()),
                  Slowness(chain.latency().max_ns()));
}

Badness BadnessOf(const Process& process) {
  // The first to end may have caused the ends of the others.
  if (process.has_early_end()) {
    return {HasDiedEarly(process) ? Badness::kDeath : Badness::kEarlyExit,
            -static_cast<double>(process.early_end().at_ns())};
  }
  return process.stops() > 0
             ? Badness{Badness::kStop,
                       static_cast<double>(process.longest_stop().length_ns())}
             : Badness();
}

}  // namespace apollo::cyber::perf
