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

bool HopFigures::HasSeveralSenders() const {
  return outputs_by_uncertainty.count(Uncertainty::kSeveralSenders) > 0 ||
         (driven_outputs > 0 && undriven_outputs > 0);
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
    ++part.linked_outputs;
  }
}

void ChainFigures::Add(const fact::UntracedSend& output) {
  if (scope.InRange(output.send.sent_ns)) {
    HopFigures& hop = hops[output.hop.position];
    ++hop.untraced_outputs;
    ++hop.part_by_process[output.send.process].untraced_outputs;
  }
}

void ChainFigures::Add(const fact::Journey& journey) {
  if (journey.legs.empty()) {
    untraced += scope.InRange(journey.last.sent_ns) ? 1 : 0;
    return;
  }
  const fact::Send& first = journey.legs.front().send;
  if (!scope.InRange(first.sent_ns)) {
    return;
  }
  // Each hop begins where the previous one ended.
  int64_t reached_ns = first.sent_ns;
  for (size_t i = 0; i < hops.size(); ++i) {
    const auto& [send, process, dispatch_ns] = journey.legs[i];
    const int64_t end_ns = dispatch_ns.value_or(send.sent_ns);
    hops[i].latency.Add(end_ns - reached_ns);
    if (i > 0) {
      hops[i].processing.Add(send.sent_ns - reached_ns);
    }
    if (dispatch_ns) {
      hops[i].transport.Add(end_ns - send.sent_ns);
    }
    reached_ns = end_ns;
  }
  const int64_t latency_ns = reached_ns - first.sent_ns;
  latency.Add(latency_ns);
  worst.Offer(
      {latency_ns, first.sent_ns, first.seq, journey.legs.back().process});
  latency_over_time.Add(scope.grid, first.sent_ns, latency_ns);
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
      part.linked_outputs;
  if (!sender.task.empty() && (sender.is_driven || hop.driven_outputs == 0)) {
    hop.task = sender.task;
  }
}

int64_t ChainFigures::Doubtful() const {
  int64_t doubtful = 0;
  for (const HopFigures& hop : hops) {
    doubtful += hop.Doubtful();
  }
  return doubtful;
}

bool ChainFigures::IsLowerBound() const {
  return absl::c_none_of(hops, std::mem_fn(&HopFigures::HasSeveralSenders)) &&
         (Doubtful() > 0 ||
          absl::c_any_of(hops, std::mem_fn(&HopFigures::HasOutputsWithoutRun)));
}

double ChainFigures::ShareOf(const HopFigures& hop) const {
  return latency.sum() > 0
             ? std::clamp(hop.latency.sum() / latency.sum(), 0.0, 1.0)
             : 0;
}

}  // namespace apollo::cyber::perf
