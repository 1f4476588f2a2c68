#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_FIGURES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/histogram.h"
#include "cyber/tools/cyber_perf/base/time_series.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// The figures of the hop that ends on one channel of a chain.
struct HopFigures {
  // These count inputs of the processes that send on the channel.
  int64_t UnusedInputs() const;
  bool HasInputs() const;

  // Returns whether any output was linked by a rule that may understate its
  // time.
  bool IsLowerBound() const {
    return HasOutputsWithoutRun() || backlog_outputs > 0;
  }
  bool HasOutputsWithoutRun() const;

  // Returns the rule that linked most outputs, if any was linked.
  std::optional<fact::LinkRule> CommonestRule() const;

  Histogram latency;
  // These are the two parts of `latency`: up to the send, and after it.
  Histogram processing;
  Histogram transport;
  absl::string_view task;

  int64_t untraced_outputs = 0;
  // These count the two kinds of fact::Link::Uncertainty.
  int64_t out_of_step_outputs = 0;
  int64_t backlog_outputs = 0;
  std::map<fact::LinkRule, int64_t> outputs_by_rule;

  std::map<int, int64_t> unused_inputs_by_process;
  std::vector<fact::HopSender> senders;
};

// The figures of one chain. A journey counts if its first message is in range.
class ChainFigures {
 public:
  ChainFigures(std::vector<std::string> channels, const Scope& scope)
      : scope_(scope),
        channels_(std::move(channels)),
        hops_(channels_.size()) {}

  void Add(const fact::HopInput& input);
  void Add(const fact::Link& link);
  void Add(const fact::UntracedSend& untraced);
  void Add(const fact::Journey& journey);
  void Add(const fact::HopSender& sender);

  const std::vector<std::string>& channels() const { return channels_; }
  // There is one for each channel. The first is that channel's delivery.
  const std::vector<HopFigures>& hops() const { return hops_; }
  const Histogram& latency() const { return latency_; }
  const WorstSample& worst() const { return worst_; }
  const TimeSeries& latency_over_time() const { return latency_over_time_; }
  // Messages on the last channel that could not be followed back to the first.
  int64_t untraced() const { return untraced_; }

  // Counts the outputs whose time may be far higher than these figures say.
  int64_t Doubtful() const;
  // Returns a hop's part of the mean latency, from 0 to 1.
  double ShareOf(const HopFigures& hop) const;

 private:
  const Scope& scope_;
  const std::vector<std::string> channels_;
  std::vector<HopFigures> hops_;
  Histogram latency_;
  WorstSample worst_;
  TimeSeries latency_over_time_;
  int64_t untraced_ = 0;
  // These came after a whole journey, and so are no effect of starting up.
  int64_t untraced_later_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_FIGURES_H_
