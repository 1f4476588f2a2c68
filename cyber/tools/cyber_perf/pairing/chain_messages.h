#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_CHAIN_MESSAGES_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_CHAIN_MESSAGES_H_

// The messages of a chain, while they are being linked to one another.

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_map.h"

#include "cyber/tools/cyber_perf/base/ring.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

struct ChainOutput;

// A message as it arrived in a process that may pass it on.
struct ChainInput {
  ReceiptId id;
  int64_t arrived_ns = 0;
  int64_t dispatch_ns = kNoStamp;
  // By this time it was surely in its readers' queues.
  int64_t queued_ns = kNoStamp;
  bool is_used = false;
  // It is null while the receipt is unpaired.
  std::shared_ptr<ChainOutput> source;
};

// A message as it was sent.
struct ChainOutput {
  // Its dispatch is kept here only on the chain's last channel.
  fact::Journey::Leg leg;
  // Whether `input` is final. That stays null if none was found.
  bool is_linked = false;
  std::shared_ptr<ChainInput> input;
};

// A queue of outputs, or of one process's inputs, that also finds them by id.
template <typename Message>
class MessageQueue {
 public:
  bool empty() const { return order_.empty(); }
  const Message& front() const { return *by_key_.at(order_.front()); }

  // Returns a new message at the back.
  template <typename Id>
  std::shared_ptr<Message> Add(Id id) {
    order_.PushBack(KeyOf(id));
    return by_key_[KeyOf(id)] = std::make_shared<Message>();
  }

  // Returns null if the message is not in the queue.
  template <typename Id>
  std::shared_ptr<Message> Find(Id id) const {
    const auto found = by_key_.find(KeyOf(id));
    return found != by_key_.end() ? found->second : nullptr;
  }

  void PopFront() {
    by_key_.erase(order_.front());
    order_.PopFront();
  }

 private:
  using Key = std::pair<ChannelId, int64_t>;

  static Key KeyOf(SendId id) { return {id.channel, id.number}; }
  static Key KeyOf(ReceiptId id) { return {id.reader.channel, id.number}; }

  Ring<Key> order_;
  absl::flat_hash_map<Key, std::shared_ptr<Message>> by_key_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_CHAIN_MESSAGES_H_
