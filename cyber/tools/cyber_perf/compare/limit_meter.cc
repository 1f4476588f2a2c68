#include "cyber/tools/cyber_perf/compare/limit_meter.h"

#include <algorithm>
#include <map>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

Measurement LimitMeter::Measure(const Channel& channel) const {
  if (limit_.figure == "period") {
    return WithStall(MeasureTime(channel.period()), channel.silence());
  }
  if (limit_.figure == "min_rate_hz" || limit_.figure == "max_rate_hz") {
    return MeasureRate(channel);
  }
  if (limit_.figure == "max_lost" || limit_.figure == "max_lost_percent") {
    return MeasureLoss(channel);
  }
  Measurement latency = MeasureLatency(channel.latency(), channel.worst());
  // A message that came after the horizon is counted both as a receipt without
  // a send and as a send that may be lost.
  const int64_t late = std::min(channel.unpaired(), channel.maybe_lost());
  if (channel.negative_latencies() > 0) {
    latency.uncertainty = "a reader's clock is behind the writer's";
  } else if (CouldBreakLimit(late, channel.latency())) {
    latency.uncertainty =
        Counted(late, "message") + " may have come after the horizon";
  }
  return latency;
}

Measurement LimitMeter::Measure(const Task& task) const {
  if (limit_.figure == "max_load_percent") {
    const double span_ns =
        std::max<int64_t>(1, report_.end_ns() - report_.begin_ns());
    return {100 * (task.load() + task.unfinished_run().length_ns() / span_ns)};
  }
  if (limit_.figure == "activation_time") {
    return WithStall(
        WithStall(MeasureTime(task.activation_time()), task.unfinished_run()),
        task.unfinished_wait());
  }
  const bool wait = limit_.figure == "wait";
  Measurement time = MeasureTime(wait ? task.wait() : task.run_time());
  time.location =
      "worst at " +
      RelativeTime(report_,
                   (wait ? task.worst_wait() : task.worst_run()).at_ns());
  return WithStall(time, wait ? task.unfinished_wait() : task.unfinished_run());
}

Measurement LimitMeter::Measure(const Chain& chain) const {
  Measurement latency = MeasureLatency(chain.latency(), chain.worst());
  if (CouldBreakLimit(chain.doubtful(), chain.latency())) {
    latency.uncertainty =
        Counted(chain.doubtful(), "output") +
        " may have taken far longer; see the report's warnings";
  }
  for (const Channel& channel : report_.channels()) {
    if (channel.negative_latencies() > 0 &&
        absl::c_count(chain.channels(), channel.name()) > 0) {
      latency.uncertainty = absl::StrCat(
          "on ", channel.name(), " a reader's clock is behind the writer's");
    }
  }
  return latency;
}

Measurement LimitMeter::MeasureTime(const Distribution& values) const {
  if (values.count() == 0) {
    return {};
  }
  const std::map<std::string, int64_t> statistics = {
      {"mean", values.mean_ns()}, {"p50", values.p50_ns()},
      {"p90", values.p90_ns()},   {"p99", values.p99_ns()},
      {"p999", values.p999_ns()}, {"max", values.max_ns()}};
  return {statistics.at(limit_.statistic)};
}

Measurement LimitMeter::MeasureLatency(const Distribution& values,
                                       const Worst& worst) const {
  return {MeasureTime(values).value, "",
          "worst: " + SeqAndTime(report_, worst)};
}

Measurement LimitMeter::MeasureRate(const Channel& channel) const {
  if (limit_.figure == "max_rate_hz" || !channel.has_silence()) {
    return {channel.rate_hz()};
  }
  // The report's rate ends at the last message. This one includes the silence
  // after it.
  const double periods = channel.period().count();
  const double span_ns =
      periods * channel.period().mean_ns() + channel.silence().length_ns();
  return {periods / (span_ns / 1e9), "",
          "silent from " + RelativeTime(report_, channel.silence().at_ns())};
}

Measurement LimitMeter::MeasureLoss(const Channel& channel) const {
  if (channel.latency().count() == 0 && channel.lost() == 0) {
    return {};
  }
  const auto in_unit_of_limit = [&](double lost) {
    return limit_.figure == "max_lost"
               ? lost
               : 100 * lost / (lost + channel.received());
  };
  Measurement loss{in_unit_of_limit(channel.lost())};
  if (in_unit_of_limit(channel.lost() + channel.maybe_lost()) > limit_.value) {
    loss.uncertainty = absl::StrCat(
        "a reader's trace is incomplete, and ",
        Counted(channel.maybe_lost(), "more message"), " may be lost");
  }
  return loss;
}

Measurement LimitMeter::WithStall(Measurement time, const Stall& stall) const {
  const double length_ns = stall.length_ns();
  if (limit_.statistic == "max" &&
      length_ns > std::max(0.0, time.value.value_or(0))) {
    return {length_ns, "",
            absl::StrCat("from ", RelativeTime(report_, stall.at_ns()),
                         " on, without an end")};
  }
  return time;
}

bool LimitMeter::CouldBreakLimit(int64_t unknown,
                                 const Distribution& values) const {
  // A percentile ignores this share of the samples, however long they are.
  const std::map<std::string, double> ignored_shares = {
      {"mean", 0},   {"p50", 0.5},    {"p90", 0.1},
      {"p99", 0.01}, {"p999", 0.001}, {"max", 0}};
  return unknown > ignored_shares.at(limit_.statistic) * values.count();
}

}  // namespace apollo::cyber::perf
