#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_FACT_RELAY_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_FACT_RELAY_H_

#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/base/call_queue.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// Passes facts on to sinks that run on the thread of a CallQueue, so that
// pairing and counting have a core each. The sinks must not read anything that
// pairing changes.
class FactRelay final : public FactSink {
 public:
  // The queue must be finished before this is destroyed.
  FactRelay(FactSinks sinks, CallQueue* queue)
      : sinks_(std::move(sinks)), queue_(*queue) {}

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

  void Add(const fact::NewTask& f) override { Relay(f); }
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
    queue_.Emplace<Plain<Fact>>(sinks_, fact);
  }
  // What `list` refers to lasts only as long as the call that has the fact.
  template <typename Fact, typename Item>
  void RelayWithCopyOf(absl::Span<const Item> Fact::*list, const Fact& fact) {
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
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_FACT_RELAY_H_
