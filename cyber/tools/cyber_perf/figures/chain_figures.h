#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_FIGURES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/histogram.h"
#include "cyber/tools/cyber_perf/base/time_series.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// The figures of the hop that ends on one channel of a chain.
struct HopFigures {
  using Uncertainty = fact::Link::Uncertainty;

  // Counts the outputs whose input the trace cannot tell.
  int64_t Doubtful() const;
  // Returns whether some outputs may belong to another stage. Their times may
  // then be too high as well as too low.
  bool MayHaveForeignOutputs() const;
  // Returns whether it has links, and all of them were recorded.
  bool IsExact() const;
  bool HasOutputsWithoutRun() const {
    return outputs_by_rule.count(fact::LinkRule::kNewestBeforeSend) > 0;
  }
  // Returns the rule that linked most outputs, if any was linked.
  std::optional<fact::LinkRule> CommonestRule() const;

  Histogram latency;
  // The stamp and the seq are those of the message on the first channel.
  WorstSample worst;
  // The latency of the whole journey in which that lies.
  int64_t worst_age_ns = 0;
  // These are the two parts of `latency`: up to the send, and after it.
  Histogram processing;
  Histogram transport;
  // These are the two parts of `processing`, where the trace shows them.
  Histogram queue;
  Histogram work;
  absl::string_view task;

  int64_t untraced_outputs = 0;
  // These are among them. This has no entry for kInputNotFound.
  std::map<fact::UntracedSend::Reason, int64_t> untraced_by_reason;
  // This has no entry for kNone.
  std::map<Uncertainty, int64_t> outputs_by_uncertainty;
  std::map<fact::LinkRule, int64_t> outputs_by_rule;

  // Only the processes that both read the previous channel and send on this one
  // take part. Which those are is known at the end, so until then each process
  // has its own counts.
  struct Part {
    int64_t unused_inputs = 0;
    int64_t guessed_outputs = 0;
    int64_t untraced_outputs = 0;
  };
  std::map<int, Part> part_by_process;
  bool has_inputs = false;
  int64_t unused_inputs = 0;
  // These untraced outputs are from processes that take no part.
  int64_t foreign_outputs = 0;
  // These split the guessed links by whether each input wakes their task.
  int64_t driven_outputs = 0;
  int64_t undriven_outputs = 0;
};

// The callbacks of one task at an end of a chain.
struct ChainEndFigures {
  Histogram queue_time;
  Histogram callback_time;
};

// The figures of one chain. A journey counts if its first message is in range.
// If it has a recorded link, its age also counts if its last message is.
struct ChainFigures {
  void Add(const fact::HopInput& input);
  void Add(const fact::Link& link);
  void Add(const fact::UntracedSend& output);
  void Add(const fact::Journey& journey);
  void Add(const fact::HopSender& sender);
  void AddReaction(const fact::Journey& journey, const WorstSample& sample);
  void AddEnds(const fact::Journey& journey);

  bool IsExact() const;
  // Finds whether inputs kept coming, long after the last that had a reaction.
  StallSpan FindStall() const;
  // Counts the outputs whose time may be far from what these figures say.
  int64_t Doubtful() const;
  // Returns whether the true times may be higher, and cannot be lower.
  bool IsLowerBound() const;
  // Returns a hop's part of the mean latency, from 0 to 1.
  double ShareOf(const HopFigures& hop) const;

  const Scope& scope;
  const std::vector<std::string> channels;
  // The first hop is the delivery on the first channel.
  std::vector<HopFigures> hops = std::vector<HopFigures>(channels.size());
  // These two are held to the truth within 1%, of which the stamps take a part.
  FineHistogram latency = {};
  FineHistogram reaction = {};
  WorstSample worst = {};
  WorstSample worst_reaction = {};
  TimeSeries latency_over_time{
      scope.detailing_of(absl::StrJoin(channels, ",")).grid};
  TimeSeries reaction_over_time{latency_over_time.grid()};
  // The first message of the latest reaction, and the longest time between two.
  std::optional<fact::Send> last_reacted = {};
  int64_t longest_between_reactions_ns = 0;
  int64_t last_input_ns = kNoStamp;
  // These journeys have a recorded link, but rest on a guess at a send.
  int64_t close_calls = 0;
  // Both are by the task's name.
  std::map<absl::string_view, ChainEndFigures> first_callbacks = {};
  std::map<absl::string_view, ChainEndFigures> last_callbacks = {};
  // These messages on the last channel could not be followed back to the first.
  int64_t untraced = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_FIGURES_H_
