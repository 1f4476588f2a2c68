#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_FIGURES_H_

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "cyber/tools/cyber_perf/figures/chain_figures.h"
#include "cyber/tools/cyber_perf/figures/channel_figures.h"
#include "cyber/tools/cyber_perf/figures/flow_figures.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/figures/task_figures.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// The stops of one process that reach into the range.
struct StopCounts {
  int64_t count = 0;
  StallSpan longest;
};

// Hands each fact to the figures of its channel, its task or its chain.
class Figures final : public FactSink {
 public:
  // `scope` must outlive this.
  explicit Figures(const Scope& scope)
      : scope_(scope), tasks_(scope), flows_(scope) {}

  using FactSink::Add;
  void Add(const fact::NewChannel& f) override;

  void Add(const fact::Send& f) override { Of(f.id).Add(f); }
  void Add(const fact::Delivery& f) override { Of(f.send.id).Add(f); }
  void Add(const fact::UnpairedReceipt& f) override { Of(f.receipt).Add(f); }

  void Add(const fact::RepeatedReceipt& f) override { Of(f.receipt).Add(f); }
  void Add(const fact::Miss& f) override { Of(f.reader).Add(f); }
  void Add(const fact::SendClosed& f) override { Of(f.send.id).Add(f); }

  void Add(const fact::Callback& f) override { Of(f.consumer).Add(f); }
  void Add(const fact::CallbackEnd& f) override {
    Of(f.callback.consumer).Add(f);
    tasks_.Add(f);
  }
  void Add(const fact::Skip& f) override { Of(f.consumer).Add(f); }
  void Add(const fact::Work& f) override {
    flows_.Add(f);
    tasks_.Add(f);
  }
  void Add(const fact::ServiceCall& f) override { flows_.Add(f); }

  void Add(const fact::NewTask& f) override { tasks_.Add(f); }
  void Add(const fact::Wait& f) override { tasks_.Add(f); }
  void Add(const fact::Run& f) override { tasks_.Add(f); }
  void Add(const fact::Activation& f) override { tasks_.Add(f); }
  void Add(const fact::UnmatchedSwap& f) override { tasks_.Add(f); }
  void Add(const fact::Unfinished& f) { tasks_.Add(f); }
  void Add(const fact::ProcessStop& f) override;

  void Add(const fact::NewChain& f) override {
    chains_.push_back({scope_, f.channels});
  }
  void Add(const fact::HopInput& f) override { chains_[f.hop.chain].Add(f); }
  void Add(const fact::Link& f) override { chains_[f.hop.chain].Add(f); }
  void Add(const fact::UntracedSend& f) override {
    chains_[f.hop.chain].Add(f);
  }
  void Add(const fact::Journey& f) override { chains_[f.chain].Add(f); }
  void Add(const fact::HopSender& f) override { chains_[f.hop.chain].Add(f); }

  // This comes after the facts, and before the figures are read.
  void Finish(const std::vector<fact::Subscription>& subscriptions);
  // Starts all figures anew, but for those of chains.
  void Reset();

  const Scope& scope() const { return scope_; }
  std::vector<const ChannelFigures*> ChannelsByName() const;
  const TaskFigures& tasks() const { return tasks_; }
  const FlowFigures& flows() const { return flows_; }
  const std::vector<ChainFigures>& chains() const { return chains_; }
  const std::map<int, StopCounts>& stops_by_process() const {
    return stops_by_process_;
  }

 private:
  ChannelFigures& Of(SendId send) { return *channel_by_id_[send.channel]; }
  ChannelFigures& Of(ReaderId reader) {
    return *channel_by_id_[reader.channel];
  }
  ChannelFigures& Of(const fact::Receipt& receipt) {
    return Of(receipt.id.reader);
  }
  ConsumerFigures& Of(const ConsumerId& consumer) {
    return Of(consumer.reader).consumers();
  }

  const Scope& scope_;
  // A channel that is not shown has null.
  std::vector<std::unique_ptr<ChannelFigures>> channel_by_id_;
  TaskFigures tasks_;
  FlowFigures flows_;
  std::vector<ChainFigures> chains_;
  std::map<int, StopCounts> stops_by_process_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_FIGURES_H_
