#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_CALLBACK_PAIRER_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_CALLBACK_PAIRER_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/event/format/encoding.h"
#include "cyber/tools/cyber_perf/base/ring.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/receipt_queue.h"
#include "cyber/tools/cyber_perf/pairing/send_log.h"
#include "cyber/tools/cyber_perf/pairing/task_pairer.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

// Pairs the callbacks of one channel in one process with the messages that were
// dispatched there, and publishes each consumer's callbacks and skips.
//
// It keeps its own list of dispatches, because a message may wait in a
// consumer's queue for longer than its receipt is held.
class CallbackPairer {
 public:
  // It starts from the dispatches among `receipts`. The other arguments must
  // outlive this.
  CallbackPairer(ReaderId reader, const ReceiptQueue& receipts,
                 const SendLog& sends, const PairingContext& context,
                 const FactSinks& sinks);

  // Returns the index of the consumer `name`, which must outlive this. There
  // may be kMaxReadersPerChannel names.
  uint32_t IndexOf(absl::string_view name);

  void AddDispatch(MessageKey message, int64_t stamp_ns);
  // Returns the stamp of the dispatch that a callback would be for, or
  // kNoStamp.
  int64_t DispatchTimeFor(uint32_t consumer, MessageKey message) const;
  // `created_ns` is when the consumer's task was last created, or kNoStamp.
  void BeginCallback(uint32_t consumer, MessageKey message, int64_t stamp_ns,
                     int64_t created_ns);
  // `task` has the consumer's name. It may be null, and so may `measured`.
  void EndCallback(uint32_t consumer, MessageKey message, int64_t stamp_ns,
                   const event::ThreadUsage* measured, TracedTask* task);

  void Settle(int64_t now_ns, SettleMode mode);

 private:
  // This has a bit for each consumer, by its index.
  using ConsumerSet = uint64_t;
  static_assert(kMaxReadersPerChannel <= 64);

  // A process dispatches a message once for each type that it reads it as, and
  // a consumer takes only one of those.
  enum class Novelty : uint8_t { kNew, kRepeat, kUnknown };

  struct Dispatch {
    uint64_t seq;
    int64_t stamp_ns;
    uint32_t link;
    WriterId writer;
    // These had a callback for it, or were not there to have one.
    ConsumerSet settled;
    // These passed over it in or across a blind span.
    ConsumerSet unsure;
    Novelty novelty;
  };

  // This is a fact::Callback in less room, as a trace that has no ends of
  // callbacks leaves many open.
  struct OpenCallback {
    uint64_t seq;
    // It is kNoStamp if the trace lacks the dispatch.
    int64_t dispatch_ns;
    int64_t begin_ns;
    WriterId writer;
    bool is_first;
    bool is_guess;
  };

  struct Consumer {
    ConsumerId id;
    // It has had, or has passed over, all dispatches below this index. That is
    // kNoIndex until its first callback.
    int64_t next = kNoIndex;
    int64_t created_ns = kNoStamp;
    std::vector<OpenCallback> open_callbacks = {};
  };

  struct Choice {
    int64_t index;
    // Whether another dispatch fitted as well.
    bool is_guess;
  };

  static ConsumerSet Only(const Consumer& consumer) {
    return ConsumerSet{1} << consumer.id.index;
  }

  static fact::Callback FactOf(const Consumer& consumer,
                               const OpenCallback& open);
  Novelty NoveltyOf(MessageKey message, int64_t stamp_ns) const;
  Choice FindDispatch(const Consumer& consumer, MessageKey message) const;
  // Excuses the consumer from the dispatches that came before it did.
  void Join(int64_t first_dispatch, Consumer* consumer);
  void PassOver(int64_t until, int64_t stamp_ns, Consumer* consumer);
  bool MayCloseOldest(int64_t now_ns, SettleMode mode) const;
  void CloseOldest();

  const ReaderId reader_;
  const SendLog& sends_;
  const PairingContext& context_;
  const FactSinks& sinks_;
  SeqRing<Dispatch> dispatches_;
  std::vector<Consumer> consumers_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_CALLBACK_PAIRER_H_
