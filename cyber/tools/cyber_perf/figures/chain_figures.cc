#include "cyber/tools/cyber_perf/figures/chain_figures.h"

#include <algorithm>
#include <functional>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

int64_t HopFigures::Doubtful() const {
  // Beside a stage that the input drives, one that merely reads it too may be
  // sending for another reason.
  const int64_t doubtful = driven_outputs > 0 ? undriven_outputs : 0;
  int64_t uncertain = 0;
  for (const auto& [uncertainty, outputs] : outputs_by_uncertainty) {
    uncertain += outputs;
  }
  return std::max(doubtful, uncertain);
}

bool HopFigures::MayHaveForeignOutputs() const {
  return outputs_by_uncertainty.count(Uncertainty::kSeveralSenders) > 0 ||
         outputs_by_uncertainty.count(Uncertainty::kNotAmongCauses) > 0 ||
         outputs_by_uncertainty.count(Uncertainty::kOtherChannel) > 0 ||
         (driven_outputs > 0 && undriven_outputs > 0);
}

bool HopFigures::IsExact() const {
  return outputs_by_rule.size() == 1 &&
         CommonestRule() == fact::LinkRule::kRecorded && Doubtful() == 0 &&
         untraced_by_reason.count(fact::UntracedSend::kHiddenCauses) == 0;
}

std::optional<fact::LinkRule> HopFigures::CommonestRule() const {
  const auto commonest = absl::c_max_element(
      outputs_by_rule,
      [](const auto& a, const auto& b) { return a.second < b.second; });
  return commonest != outputs_by_rule.end() ? std::optional(commonest->first)
                                            : std::nullopt;
}

void ChainFigures::Add(const fact::HopInput& input) {
  if (scope.InRange(input.dispatch_ns)) {
    ++hops[input.hop.position].part_by_process[input.process].unused_inputs;
    if (input.hop.position == 1) {
      last_input_ns = std::max(last_input_ns, input.dispatch_ns);
    }
  }
}

void ChainFigures::Add(const fact::Link& link) {
  HopFigures& hop = hops[link.hop.position];
  HopFigures::Part& part = hop.part_by_process[link.output.process];
  if (link.input && link.input->is_first_use &&
      scope.InRange(link.input->dispatch_ns)) {
    --part.unused_inputs;
  }
  // A journey counts by its first message, so it may end after the range.
  if (!scope.InRange(link.output.sent_ns) &&
      !(link.input && scope.InRange(link.input->dispatch_ns))) {
    return;
  }
  if (link.uncertainty != fact::Link::kNone) {
    ++hop.outputs_by_uncertainty[link.uncertainty];
  }
  if (link.input) {
    ++hop.outputs_by_rule[link.rule];
    part.guessed_outputs += link.rule != fact::LinkRule::kRecorded ? 1 : 0;
  }
}

void ChainFigures::Add(const fact::UntracedSend& output) {
  if (scope.InRange(output.send.sent_ns)) {
    HopFigures& hop = hops[output.hop.position];
    ++hop.untraced_outputs;
    if (output.reason == fact::UntracedSend::kInputNotFound) {
      ++hop.part_by_process[output.send.process].untraced_outputs;
    } else {
      ++hop.untraced_by_reason[output.reason];
    }
  }
}

void ChainFigures::Add(const fact::Journey& journey) {
  if (journey.legs.empty()) {
    untraced += scope.InRange(journey.last.sent_ns) ? 1 : 0;
    return;
  }
  const fact::Send& first = journey.legs.front().send;
  const bool begins_in_range = scope.InRange(first.sent_ns);
  if (!begins_in_range &&
      !(journey.has_recorded_link && scope.InRange(journey.last.sent_ns))) {
    return;
  }
  close_calls += journey.has_recorded_link && journey.has_close_call ? 1 : 0;
  const fact::Journey::Leg& last = journey.legs.back();
  const int64_t latency_ns =
      last.dispatch_ns.value_or(last.send.sent_ns) - first.sent_ns;
  // Each hop begins where the previous one ended.
  int64_t reached_ns = first.sent_ns;
  for (size_t i = 0; i < hops.size(); ++i) {
    const auto& [send, process, dispatch_ns, work_begin_ns, maker] =
        journey.legs[i];
    const int64_t end_ns = dispatch_ns.value_or(send.sent_ns);
    hops[i].latency.Add(end_ns - reached_ns);
    if (hops[i].worst.Offer(
            {end_ns - reached_ns, first.sent_ns, first.seq, process})) {
      hops[i].worst_age_ns = latency_ns;
    }
    if (i > 0) {
      hops[i].processing.Add(send.sent_ns - reached_ns);
    }
    if (i > 0 && work_begin_ns) {
      // Work may take up an input that came after it began.
      const int64_t taken_ns = std::max(reached_ns, *work_begin_ns);
      hops[i].queue.Add(taken_ns - reached_ns);
      hops[i].work.Add(send.sent_ns - taken_ns);
    }
    if (dispatch_ns) {
      hops[i].transport.Add(end_ns - send.sent_ns);
    }
    reached_ns = end_ns;
  }
  latency.Add(latency_ns);
  const WorstSample sample = {latency_ns, first.sent_ns, first.seq,
                              last.process};
  worst.Offer(sample);
  latency_over_time.AddAt(
      begins_in_range ? first.sent_ns : journey.last.sent_ns,
      {first.sent_ns, latency_ns, first.seq});
  if (journey.is_reaction && begins_in_range) {
    AddReaction(journey, sample);
  }
  AddEnds(journey);
}

void ChainFigures::AddReaction(const fact::Journey& journey,
                               const WorstSample& sample) {
  const fact::Send& first = journey.legs.front().send;
  if (!last_reacted || first.sent_ns > last_reacted->sent_ns) {
    longest_between_reactions_ns =
        std::max(longest_between_reactions_ns,
                 first.sent_ns - last_reacted.value_or(first).sent_ns);
    last_reacted = first;
  }
  // A blind span may hide an earlier reaction.
  if (absl::c_all_of(journey.legs, [&](const fact::Journey::Leg& leg) {
        return scope.coverage().IsSeen(leg.send.process,
                                       {sample.at_ns, leg.send.sent_ns});
      })) {
    reaction.Add(sample.value_ns);
    worst_reaction.Offer(sample);
    reaction_over_time.Add({sample.at_ns, sample.value_ns, sample.seq});
  }
}

void ChainFigures::AddEnds(const fact::Journey& journey) {
  const fact::Journey::Leg& first = journey.legs.front();
  if (first.work_begin_ns && !first.maker.task.empty()) {
    first_callbacks[first.maker.task].callback_time.Add(first.send.sent_ns -
                                                        *first.work_begin_ns);
  }
  for (const auto& [callback, end_ns, usage, task] : journey.last_callbacks) {
    ChainEndFigures& end = last_callbacks[callback.consumer.name];
    if (callback.dispatch_ns) {
      end.queue_time.Add(callback.begin_ns - *callback.dispatch_ns);
    }
    end.callback_time.Add(end_ns - callback.begin_ns);
  }
}

void ChainFigures::Add(const fact::HopSender& sender) {
  HopFigures& hop = hops[sender.hop.position];
  const HopFigures::Part& part = hop.part_by_process[sender.process];
  if (!sender.reads_previous_channel) {
    hop.foreign_outputs += part.untraced_outputs;
    return;
  }
  hop.has_inputs = true;
  hop.unused_inputs += part.unused_inputs;
  (sender.is_driven ? hop.driven_outputs : hop.undriven_outputs) +=
      part.guessed_outputs;
  if (!sender.task.empty() && (sender.is_driven || hop.driven_outputs == 0)) {
    hop.task = sender.task;
  }
}

bool ChainFigures::IsExact() const {
  return close_calls == 0 && std::all_of(hops.begin() + 1, hops.end(),
                                         std::mem_fn(&HopFigures::IsExact));
}

StallSpan ChainFigures::FindStall() const {
  if (!last_reacted || reaction.count() < Activity::kRhythm) {
    return {};
  }
  // The later stages may stop a moment before the first.
  const int64_t moment_ns =
      scope.coverage().RecordingOf(last_reacted->process).moment_ns;
  return scope.FindStall(last_reacted->process, last_reacted->sent_ns,
                         std::max(longest_between_reactions_ns, reaction.max()),
                         last_input_ns - moment_ns);
}

int64_t ChainFigures::Doubtful() const {
  int64_t doubtful = 0;
  for (const HopFigures& hop : hops) {
    doubtful += hop.Doubtful();
  }
  return doubtful;
}

bool ChainFigures::IsLowerBound() const {
  return absl::c_none_of(hops,
                         std::mem_fn(&HopFigures::MayHaveForeignOutputs)) &&
         (Doubtful() > 0 ||
          absl::c_any_of(hops, std::mem_fn(&HopFigures::HasOutputsWithoutRun)));
}

double ChainFigures::ShareOf(const HopFigures& hop) const {
  return latency.sum() > 0
             ? std::clamp(hop.latency.sum() / latency.sum(), 0.0, 1.0)
             : 0;
}

}  // namespace apollo::cyber::perf
