#include "cyber/tools/cyber_perf/figures/chain_figures.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

bool HopFigures::HasOutputsWithoutRun() const {
  return out_of_step_outputs > 0 ||
         outputs_by_rule.count(fact::LinkRule::kNewestBeforeSend) > 0;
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
    ++hops[input.hop.position].unused_inputs_by_process[input.process];
  }
}

void ChainFigures::Add(const fact::Link& link) {
  HopFigures& hop = hops[link.hop.position];
  if (link.input && link.input->is_first_use &&
      scope.InRange(link.input->dispatch_ns)) {
    --hop.unused_inputs_by_process[link.output.process];
  }
  if (scope.InRange(link.output.sent_ns)) {
    hop.out_of_step_outputs +=
        link.uncertainty == fact::Link::kOutOfStep ? 1 : 0;
    hop.backlog_outputs += link.uncertainty == fact::Link::kBacklog ? 1 : 0;
    if (link.input) {
      ++hop.outputs_by_rule[link.rule];
    }
  }
}

void ChainFigures::Add(const fact::UntracedSend& output) {
  hops[output.hop.position].untraced_outputs +=
      scope.InRange(output.send.sent_ns) ? 1 : 0;
}

void ChainFigures::Add(const fact::Journey& journey) {
  if (journey.legs.empty()) {
    if (scope.InRange(journey.last.sent_ns)) {
      ++untraced;
      untraced_later += latency.count() > 0 ? 1 : 0;
    }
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
  hop.has_inputs |= sender.reads_previous_channel;
  hop.unused_inputs += hop.unused_inputs_by_process[sender.process];
  hop.task = sender.task.empty() ? hop.task : sender.task;
}

int64_t ChainFigures::Doubtful() const {
  int64_t doubtful = untraced_later;
  for (const HopFigures& hop : hops) {
    doubtful += hop.out_of_step_outputs + hop.backlog_outputs;
  }
  return doubtful;
}

double ChainFigures::ShareOf(const HopFigures& hop) const {
  return latency.sum() > 0
             ? std::clamp(hop.latency.sum() / latency.sum(), 0.0, 1.0)
             : 0;
}

}  // namespace apollo::cyber::perf
