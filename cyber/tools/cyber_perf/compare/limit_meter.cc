#include "cyber/tools/cyber_perf/compare/limit_meter.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/clock_fields.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// Returns how many receipts its readers would have had, had the channel's
// writer not ended early.
double CountOverdue(const Channel& channel, const Report& report) {
  const Stall& silence = channel.silence();
  if (!ProcessAt(report, silence.path()).has_early_end()) {
    return 0;
  }
  const int64_t usual_ns = channel.period().p90_ns();
  const int64_t messages = usual_ns > 0 ? silence.length_ns() / usual_ns : 0;
  return std::max(1.0, static_cast<double>(messages)) *
         std::max(1, channel.readers_size());
}

std::vector<const Consumer*> ConsumersNamed(const std::string& name,
                                            const Report& report) {
  std::vector<const Consumer*> consumers;
  for (const Channel& channel : report.channels()) {
    for (const Consumer& consumer : channel.consumers()) {
      if (consumer.name() == name) {
        consumers.push_back(&consumer);
      }
    }
  }
  return consumers;
}

std::string DoubtOnStall(const Consumer& consumer, const Report& report) {
  return absl::StrCat(
      "Reader ", consumer.name(), " ran no callback from ",
      RelativeTime(report, consumer.stall().at_ns()),
      " on, while its messages kept coming. Find out why, or end the range "
      "there with --to.");
}

}  // namespace

Measurement LimitMeter::Measure(const Channel& channel) const {
  if (limit_.figure == "max_skipped") {
    return MeasureSkips({channel.consumers().pointer_begin(),
                         channel.consumers().pointer_end()});
  }
  const bool is_loss =
      limit_.figure == "max_lost" || limit_.figure == "max_lost_percent";
  if (!is_loss && limit_.figure != "latency") {
    return MeasureCadence(channel);
  }
  Measurement figure = is_loss ? MeasureLoss(channel) : MeasureLatency(channel);
  if (const Stall& deaf = channel.deaf_start(); deaf.length_ns() > 0) {
    figure.doubt =
        absl::StrCat("A reader in process ", LabelOf(report_, deaf.path()),
                     " received nothing for its first ",
                     FormatDuration(deaf.length_ns()), ". Find out why.");
  }
  return figure;
}

Measurement LimitMeter::MeasureCadence(const Channel& channel) const {
  Measurement cadence = WithSilence(channel, channel.open_period());
  cadence.unseen = channel.rate_unseen();
  if (limit_.figure == "period") {
    cadence.uncertainty = static_cast<double>(channel.period_uncertainty_ns());
  }
  // Receipts without a send can only make the true rate higher.
  if (limit_.figure == "max_rate_hz" && channel.sent() > 0 &&
      channel.unpaired() > channel.late() &&
      channel.latency_unseen().share() > cadence.unseen.share()) {
    cadence.unseen = channel.latency_unseen();
    cadence.unseen.set_distorts(false);
  }
  if (channel.period().count() == 0 && channel.has_rate_unseen()) {
    cadence.value.reset();
  }
  if (limit_.figure != "max_rate_hz" &&
      (channel.has_silence() || channel.has_open_period())) {
    cadence.doubt = DoubtOnEnd(
        std::max(channel.silence().at_ns(), channel.open_period().at_ns()));
  }
  if (const OpenSample& start = channel.late_start();
      start.length_ns() > 0 &&
      limit_.IsBrokenBy(WithSilence(channel, start).value.value_or(0))) {
    cadence.doubt = absl::StrCat(
        "Its first message came only at ",
        RelativeTime(report_, start.at_ns() + start.length_ns()),
        ". If the time before is start-up, leave it out with --from.");
  }
  return cadence;
}

Measurement LimitMeter::WithSilence(const Channel& channel,
                                    const OpenSample& silence) const {
  const Distribution& period = channel.period();
  const int64_t silent_ns =
      std::max(silence.at_ns(), channel.silence().at_ns());
  const std::string location =
      silent_ns > 0 ? "silent from " + RelativeTime(report_, silent_ns) : "";
  if (limit_.figure == "period") {
    return MeasureTime(period, location, silence);
  }
  if (limit_.figure == "max_rate_hz") {
    return {std::max(channel.rate_hz(), channel.active_rate_hz())};
  }
  const double span_ns = static_cast<double>(period.count()) *
                         static_cast<double>(period.mean_ns());
  return {silence.length_ns() == 0
              ? channel.rate_hz()
              : channel.rate_hz() * span_ns / (span_ns + silence.length_ns()),
          location};
}

Measurement LimitMeter::MeasureLatency(const Channel& channel) const {
  Measurement latency = MeasureTime(
      channel.latency(), "worst: " + SeqAndTime(report_, channel.worst()));
  latency.unseen = channel.latency_unseen();
  latency.uncertainty = static_cast<double>(channel.latency_uncertainty_ns());
  if (channel.has_latency_spread()) {
    latency.doubt = channel.latency_unseen().reason();
  }
  latency.is_moot =
      channel.history() > 0 && channel.history() == channel.received();
  for (const Reader& reader : channel.readers()) {
    if (reader.has_silence()) {
      latency.doubt = absl::StrCat(
          "Messages stopped reaching process ", LabelOf(report_, reader.path()),
          " at ", RelativeTime(report_, reader.silence().at_ns()),
          ". Find out why.");
    }
  }
  if (channel.late() > 0 &&
      (limit_.statistic == "max" || limit_.statistic == "mean")) {
    latency.doubt =
        absl::StrCat("The horizon seems too short for ",
                     Counted(channel.late(), "message"), ". Raise --horizon.");
  }
  return latency;
}

Measurement LimitMeter::MeasureLoss(const Channel& channel) const {
  Measurement loss;
  loss.unseen = channel.loss_unseen();
  const double overdue = CountOverdue(channel, report_);
  const double lost = static_cast<double>(channel.lost()) + overdue;
  const double maybe_lost = channel.maybe_lost();
  if (!HasPairs(channel) && channel.history() + lost + maybe_lost == 0) {
    return loss;
  }
  const auto in_unit_of_limit = [&](double count) {
    return limit_.figure == "max_lost" || count == 0
               ? count
               : 100 * count / (count + channel.received());
  };
  loss.value = in_unit_of_limit(lost);
  if (overdue > 0) {
    loss.location = absl::StrCat(
        "with what was due after its writer ended at ",
        RelativeTime(report_,
                     ProcessAt(report_, channel.silence().path()).end_ns()));
  }
  for (const Reader& reader : channel.readers()) {
    const Process& process = ProcessAt(report_, reader.path());
    if (reader.has_silence() ||
        (process.has_early_end() && !process.restarted() &&
         reader.lost() + reader.maybe_lost() > 0)) {
      loss.doubt = DoubtOnEnd(reader.has_silence() ? reader.silence().at_ns()
                                                   : process.end_ns());
    }
  }
  const double share = maybe_lost / (maybe_lost + lost + channel.received());
  if (limit_.IsBrokenBy(in_unit_of_limit(lost + maybe_lost)) &&
      share > loss.unseen.share()) {
    const std::string& cause = channel.latency_unseen().reason();
    loss.unseen.set_share(share);
    loss.unseen.set_reason(absl::StrCat(
        Counted(channel.maybe_lost(), "more message"), " may be lost. ",
        cause.empty() ? "A reader's trace stops early; find out why." : cause));
  }
  return loss;
}

Measurement LimitMeter::MeasureSkips(
    const std::vector<const Consumer*>& consumers) const {
  Measurement skips;
  int64_t most = 0;
  for (const Consumer* consumer : consumers) {
    if (consumer->callbacks() + consumer->skipped() > 0) {
      skips.value =
          skips.value.value_or(0) + static_cast<double>(consumer->skipped());
    }
    if (consumer->skipped() > most) {
      most = consumer->skipped();
      skips.location = "most by " + consumer->name();
    }
    if (consumer->unseen().share() > skips.unseen.share()) {
      skips.unseen = consumer->unseen();
    }
    if (consumer->has_stall()) {
      skips.doubt = DoubtOnStall(*consumer, report_);
    }
  }
  return skips;
}

Measurement LimitMeter::Measure(const Task& task) const {
  Measurement figure = MeasureTaskFigure(task);
  if (task.unseen().share() > figure.unseen.share()) {
    figure.unseen = task.unseen();
  }
  if (figure.doubt.empty() &&
      (task.has_unfinished_run() || task.has_open_wait())) {
    figure.doubt =
        DoubtOnEnd(std::max(task.open_run().at_ns(), task.open_wait().at_ns()));
  }
  if (task.starved()) {
    figure.doubt =
        "It was woken, but ran no callback. Check that all its inputs "
        "have messages.";
  }
  return figure;
}

Measurement LimitMeter::MeasureTaskFigure(const Task& task) const {
  const auto worst_at = [&](const Worst& worst) {
    return "worst at " + RelativeTime(report_, worst.at_ns());
  };
  if (limit_.figure == "wait") {
    return MeasureTime(task.wait(), worst_at(task.worst_wait()),
                       task.open_wait());
  }
  if (limit_.figure == "run_time") {
    return MeasureTime(task.run_time(), worst_at(task.worst_run()),
                       task.open_run());
  }
  if (limit_.figure == "activation_time") {
    return MeasureTime(task.activation_time(), "", task.open_activation());
  }
  if (limit_.figure == "max_skipped") {
    return MeasureSkips(ConsumersNamed(task.name(), report_));
  }
  if (limit_.figure == "cpu_time" || limit_.figure == "preempted_time" ||
      limit_.figure == "blocked_time") {
    return MeasurePart(task);
  }
  if (limit_.figure == "max_cpu_load_percent") {
    return MeasureCpuLoad(task);
  }
  return {100 * (task.load() + OpenLoad(task))};
}

template <typename Subject>
const Distribution& LimitMeter::PartOf(const Subject& subject) const {
  if (limit_.figure == "cpu_time") {
    return subject.cpu_time();
  }
  return limit_.figure == "preempted_time" ? subject.preempted_time()
                                           : subject.blocked_time();
}

template <typename Subject>
Measurement LimitMeter::MeasurePartOf(const Subject& subject,
                                      std::string basis) const {
  Measurement figure = MeasureTime(PartOf(subject), "");
  figure.basis = std::move(basis);
  figure.unseen = limit_.figure == "cpu_time" ? subject.cpu_unseen()
                                              : subject.off_cpu_unseen();
  if (!figure.value && figure.unseen.share() > 0) {
    figure.doubt = figure.unseen.reason();
  }
  return figure;
}

Measurement LimitMeter::MeasurePart(const Task& task) const {
  Measurement worst = MeasurePartOf(task, "in its runs");
  if (worst.doubt.empty() && task.has_open_run() &&
      limit_.IsBrokenBy(
          StatisticAtMost(PartOf(task), task.open_run().length_ns()))) {
    worst.doubt = DoubtOnOpenRun(task);
  }
  for (const Measurement& other :
       {MeasurePartOf(task.callback_parts(), "in its callbacks"),
        MeasurePartOf(task.handed_over_parts(),
                      "in work that it handed over")}) {
    if (other.value > worst.value) {
      worst.value = other.value;
      worst.basis = other.basis;
    }
    if (other.unseen.share() > worst.unseen.share()) {
      worst.unseen = other.unseen;
    }
    if (worst.doubt.empty()) {
      worst.doubt = other.doubt;
    }
  }
  // A callback that is suspended for good leaves no open run.
  for (const Consumer* consumer : ConsumersNamed(task.name(), report_)) {
    if (limit_.figure == "blocked_time" && worst.doubt.empty() &&
        consumer->has_stall() &&
        absl::c_linear_search(task.paths(), consumer->stall().path())) {
      worst.doubt = DoubtOnStall(*consumer, report_);
    }
  }
  return worst;
}

Measurement LimitMeter::MeasureCpuLoad(const Task& task) const {
  Measurement load;
  load.unseen = task.cpu_unseen();
  if (task.cpu_time().count() > 0 || task.load() == 0) {
    load.value = 100 * (task.cpu_load() + task.handed_over_cpu_load());
  }
  if (task.handed_over_cpu_load() > 0) {
    load.basis = absl::StrFormat("with %.4g in work that it handed over",
                                 100 * task.handed_over_cpu_load());
  }
  if (!load.value) {
    load.doubt = task.has_cpu_unseen()
                     ? task.cpu_unseen().reason()
                     : "None of its runs began in the range. Widen that.";
  } else if (task.has_open_run() &&
             limit_.IsBrokenBy(*load.value + 100 * OpenLoad(task))) {
    load.doubt = DoubtOnOpenRun(task);
  }
  return load;
}

std::string LimitMeter::DoubtOnOpenRun(const Task& task) const {
  return absl::StrCat(
      "Its run from ", RelativeTime(report_, task.open_run().at_ns()),
      " on has no end, so nothing shows how its ",
      FormatDuration(task.open_run().length_ns()),
      " divided. Find out why, or end the range there with --to.");
}

double LimitMeter::OpenLoad(const Task& task) const {
  const Process& process = ProcessAt(report_, task.open_run().path());
  const double life_ns =
      std::max<int64_t>({1, task.open_run().length_ns(),
                         std::min(process.end_ns(), report_.end_ns()) -
                             std::max(process.begin_ns(), report_.begin_ns())});
  return task.open_run().length_ns() / life_ns;
}

Measurement LimitMeter::Measure(const Chain& chain) const {
  const bool is_reaction = limit_.figure == "reaction";
  Measurement latency = MeasureTime(
      is_reaction ? chain.reaction() : chain.latency(),
      "worst: " + SeqAndTime(report_, is_reaction ? chain.worst_reaction()
                                                  : chain.worst()));
  latency.unseen = chain.unseen();
  latency.uncertainty = static_cast<double>(chain.latency_uncertainty_ns());
  if (chain.has_more_ways()) {
    latency.doubt =
        "It has more ways than were followed. Name a channel between its ends.";
  }
  if (is_reaction && chain.has_no_reaction()) {
    latency.doubt = absl::StrCat(
        "No input after ", RelativeTime(report_, chain.no_reaction().at_ns()),
        " led to an output, though more kept coming. Find out why.");
  }
  bool input_goes_on = true;
  const Channel* silent_output = nullptr;
  for (const Channel& channel : report_.channels()) {
    if (!absl::c_linear_search(chain.channels(), channel.name())) {
      continue;
    }
    if (channel.latency_unseen().share() > latency.unseen.share() ||
        channel.latency_unseen().distorts()) {
      latency.unseen = channel.latency_unseen();
    }
    if (channel.has_silence()) {
      input_goes_on &= channel.name() != chain.channels(0);
      silent_output = &channel;
    }
  }
  if (input_goes_on && silent_output != nullptr) {
    latency.doubt =
        absl::StrCat(silent_output->name(), " fell silent at ",
                     RelativeTime(report_, silent_output->silence().at_ns()),
                     ", so later inputs led to nothing. Find out why.");
  }
  if (chain.estimated()) {
    latency.doubt =
        absl::StrCat("It is an estimate, as the trace cannot tie ",
                     Counted(chain.doubtful(), "output"),
                     " to an input. The warnings say why; record with "
                     "CYBER_PERF=full, or limit that stage's task and "
                     "channels instead.");
    latency.unseen.set_distorts(latency.unseen.distorts() ||
                                !chain.lower_bound() || is_reaction);
  }
  return latency;
}

Measurement LimitMeter::MeasureTime(const Distribution& values,
                                    std::string location,
                                    const OpenSample& open) const {
  // An open sample may yet grow, so it can break a limit but not help it.
  const int64_t with_open_ns = StatisticOf(open.including());
  if (open.length_ns() > 0 &&
      (values.count() > 0 ? with_open_ns > StatisticOf(values)
                          : limit_.IsBrokenBy(with_open_ns))) {
    return {with_open_ns,
            absl::StrCat("from ", RelativeTime(report_, open.at_ns()),
                         " on, without an end")};
  }
  if (values.count() == 0) {
    return {};
  }
  return {StatisticOf(values), std::move(location)};
}

int64_t LimitMeter::StatisticOf(const Distribution& values) const {
  const std::map<std::string, int64_t> statistics = {
      {"mean", values.mean_ns()}, {"p50", values.p50_ns()},
      {"p90", values.p90_ns()},   {"p99", values.p99_ns()},
      {"p999", values.p999_ns()}, {"max", values.max_ns()}};
  return statistics.at(limit_.statistic);
}

double LimitMeter::StatisticAtMost(const Distribution& values,
                                   int64_t ns) const {
  const int64_t count = values.count();
  if (limit_.statistic == "mean") {
    return (static_cast<double>(values.mean_ns()) * count + ns) / (count + 1.0);
  }
  struct Quantile {
    absl::string_view name;
    int64_t permille;
    int64_t ns;
  };
  const Quantile quantiles[] = {{"p50", 500, values.p50_ns()},
                                {"p90", 900, values.p90_ns()},
                                {"p99", 990, values.p99_ns()},
                                {"p999", 999, values.p999_ns()},
                                {"max", 1000, values.max_ns()}};
  // A high sample moves a quantile up by one rank at most. The first quantile
  // that has that rank already is a bound.
  int64_t rank = INT64_MAX;
  int64_t bound_ns = ns;
  for (const Quantile& quantile : quantiles) {
    if (quantile.name == limit_.statistic) {
      rank = (quantile.permille * (count + 1) + 999) / 1000;
    }
    if ((quantile.permille * count + 999) / 1000 >= rank) {
      bound_ns = std::min(bound_ns, quantile.ns);
    }
  }
  return static_cast<double>(std::max(bound_ns, StatisticOf(values)));
}

std::string LimitMeter::DoubtOnEnd(int64_t since_ns) const {
  const bool end_is_sure =
      report_.completeness().complete() &&
      absl::c_all_of(report_.processes(), [](const Process& process) {
        return process.ending() == Process::EXITED;
      });
  return end_is_sure
             ? ""
             : absl::StrCat("It stalled at ", RelativeTime(report_, since_ns),
                            ", and the trace does not show for how long. Find "
                            "out why, or end the range there with --to.");
}

}  // namespace apollo::cyber::perf
