#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_FACT_RELAY_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_FACT_RELAY_H_

#include <thread>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/base/call_queue.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// Passes facts on to sinks that run on the thread of a CallQueue, so that
// pairing and counting have a core each. The sinks must not read anything that
// pairing changes.
//
// Messages alone take too little counting to repay their copying, unless a core
// is spare. So on two cores the sinks are called directly until there is a
// task.
class FactRelay final : public FactSink {
 public:
  // The queue must be finished before this is destroyed.
  FactRelay(FactSinks sinks, CallQueue* queue)
      : sinks_(std::move(sinks)), queue_(*queue) {}

  // Makes a call where the sinks run, after the facts so far.
  template <typename Call>
  void Post(Call call) {
    is_relaying_ ? queue_.Post(std::move(call)) : call();
  }

  void Add(const fact::NewChannel& f) override { Relay(f); }
  void Add(const fact::Send& f) override { Relay(f); }
  void Add(const fact::Delivery& f) override { Relay(f); }
  void Add(const fact::UnpairedReceipt& f) override { Relay(f); }
  void Add(const fact::RepeatedReceipt& f) override { Relay(f); }
  void Add(const fact::Miss& f) override { Relay(f); }
  void Add(const fact::SendClosed& f) override { Relay(f); }

  void Add(const fact::Callback& f) override { Relay(f); }
  void Add(const fact::CallbackEnd& f) override { Relay(f); }
  void Add(const fact::Skip& f) override { Relay(f); }
  void Add(const fact::Work& f) override {
    RelayWithCopyOf(&fact::Work::causes, f);
  }
  void Add(const fact::ServiceCall& f) override { Relay(f); }

  void Add(const fact::NewTask& f) override {
    is_relaying_ = true;
    Relay(f);
  }
  void Add(const fact::Wait& f) override { Relay(f); }
  void Add(const fact::Run& f) override { Relay(f); }
  void Add(const fact::ProcessStop& f) override { Relay(f); }
  void Add(const fact::Activation& f) override { Relay(f); }
  void Add(const fact::UnmatchedSwap& f) override { Relay(f); }

  void Add(const fact::NewChain& f) override { Relay(f); }
  void Add(const fact::HopInput& f) override { Relay(f); }
  void Add(const fact::Link& f) override { Relay(f); }
  void Add(const fact::UntracedSend& f) override { Relay(f); }
  void Add(const fact::Journey& f) override {
    RelayWithCopyOf(&fact::Journey::last_callbacks, f);
  }
  void Add(const fact::DeadEnd& f) override { Relay(f); }
  void Add(const fact::HopSender& f) override { Relay(f); }

 private:
  template <typename Fact>
  void Relay(const Fact& fact) {
    is_relaying_ ? queue_.Emplace<Plain<Fact>>(sinks_, fact)
                 : sinks_.Publish(fact);
  }
  // What `list` refers to lasts only as long as the call that has the fact.
  template <typename Fact, typename Item>
  void RelayWithCopyOf(absl::Span<const Item> Fact::*list, const Fact& fact) {
    if (!is_relaying_) {
      return sinks_.Publish(fact);
    }
    queue_.Emplace<WithList<Fact, Item>>(
        sinks_, fact, list,
        absl::InlinedVector<Item, 1>((fact.*list).begin(), (fact.*list).end()));
  }

  template <typename Fact>
  struct Plain {
    void operator()() const { sinks.Publish(fact); }

    const FactSinks& sinks;
    Fact fact;
  };

  template <typename Fact, typename Item>
  struct WithList {
    void operator()() {
      fact.*list = items;
      sinks.Publish(fact);
    }

    const FactSinks& sinks;
    Fact fact;
    absl::Span<const Item> Fact::*list;
    absl::InlinedVector<Item, 1> items;
  };

  const FactSinks sinks_;
  CallQueue& queue_;
  bool is_relaying_ = std::thread::hardware_concurrency() > 2;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_FACT_RELAY_H_
