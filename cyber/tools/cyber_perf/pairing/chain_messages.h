#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_CHAIN_MESSAGES_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_CHAIN_MESSAGES_H_

// The messages of a chain, while they are being linked to one another.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/base/ring.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/receipt_queue.h"

namespace apollo::cyber::perf {

struct ChainOutput;

// A message as it arrived in a process that may pass it on.
struct ChainInput {
  // Returns whether this is the first use.
  bool Use();
  void SetSource(std::shared_ptr<ChainOutput> send);

  ReceiptId id;
  int64_t arrived_ns = 0;
  int64_t dispatch_ns = kNoStamp;
  // By this time it was surely in its readers' queues.
  int64_t queued_ns = kNoStamp;
  bool is_used = false;
  bool is_close_call = false;
  // It is null while the receipt is unpaired.
  std::shared_ptr<ChainOutput> source;
};

// A message as it was sent.
struct ChainOutput {
  bool names_input() const {
    return reason == fact::UntracedSend::kNamedInputNotFound;
  }
  bool omits_input() const {
    return reason >= fact::UntracedSend::kOtherCauses;
  }

  // Its dispatch is kept here only on the chain's last channel.
  fact::Journey::Leg leg;
  // Whether `input` is final. That stays null if none was found.
  bool is_linked = false;
  std::shared_ptr<ChainInput> input;
  bool is_first_use_of_input = false;
  // Whether an output on the next channel rests on it.
  bool is_used = false;
  // Why it would be untraced, if it gets no input or that has no source.
  fact::UntracedSend::Reason reason = fact::UntracedSend::kInputNotFound;

  // On the chain's first channel: whether a journey has led back to it.
  bool has_reaction = false;
  // On the last channel: its callbacks.
  std::vector<fact::CallbackEnd> callbacks;
};

inline bool ChainInput::Use() {
  if (source != nullptr) {
    source->is_used = true;
  }
  return !std::exchange(is_used, true);
}

inline void ChainInput::SetSource(std::shared_ptr<ChainOutput> send) {
  source = std::move(send);
  source->is_used |= is_used;
}

// Finds the message that a recorded cause names. Work may rest on a message of
// any age, so it keeps the newest few however old they are, and the last that
// was found.
template <typename Message>
class CauseIndex {
 public:
  void Add(MessageKey key, int64_t stamp_ns, std::shared_ptr<Message> message) {
    Entry& entry = entries_.Extend(key.seq);
    entry.writer = key.writer;
    entry.stamp_ns = stamp_ns;
    entry.message = std::move(message);
  }

  // Returns the newest message with that key, or null.
  std::shared_ptr<Message> Find(MessageKey key) {
    ForEachOf(key, entries_, [&](int64_t index) {
      last_found_ = entries_[index];
      return false;
    });
    return last_found_.seq == key.seq &&
                   MayBeOneWriter(last_found_.writer, key.writer)
               ? last_found_.message
               : nullptr;
  }

  // Returns whether that very message was added at `stamp_ns` or later.
  bool HasSince(MessageKey key, int64_t stamp_ns) const {
    bool has = false;
    ForEachOf(key, entries_, [&](int64_t index) {
      has =
          key.writer != kUnknownWriter && entries_[index].stamp_ns >= stamp_ns;
      return false;
    });
    return has;
  }

  void ForgetBefore(int64_t stamp_ns) {
    for (;
         entries_.size() > kAlwaysKept && entries_.front().stamp_ns < stamp_ns;
         entries_.PopFront()) {
      forgotten_until_seq_ =
          std::max(forgotten_until_seq_, entries_.front().seq + 1);
    }
  }

  bool MayHaveForgotten(MessageKey key) const {
    return key.seq < forgotten_until_seq_;
  }

 private:
  static constexpr int64_t kAlwaysKept = 1024;

  struct Entry {
    uint64_t seq = 0;
    uint32_t link = 0;
    WriterId writer = kUnknownWriter;
    int64_t stamp_ns = 0;
    std::shared_ptr<Message> message;
  };

  SeqRing<Entry> entries_;
  Entry last_found_;
  uint64_t forgotten_until_seq_ = 0;
};

// A queue of outputs, or of one process's inputs, that also finds them by id.
template <typename Message>
class MessageQueue {
 public:
  bool empty() const { return order_.empty(); }
  const Message& front() const {
    return *lanes_[order_.front().lane].messages[order_.front().number];
  }

  // Returns a new message at the back.
  template <typename Id>
  const std::shared_ptr<Message>& Add(Id id) {
    const size_t lane = LaneOf(ChannelOf(id));
    if (lane == lanes_.size()) {
      lanes_.push_back({ChannelOf(id)});
    }
    order_.PushBack({lane, id.number});
    Ring<std::shared_ptr<Message>>& messages = lanes_[lane].messages;
    messages.Reach(id.number, nullptr);
    return messages[id.number] = std::make_shared<Message>();
  }

  // Returns null if the message is not in the queue.
  template <typename Id>
  const std::shared_ptr<Message>& Find(Id id) const {
    const size_t lane = LaneOf(ChannelOf(id));
    return lane < lanes_.size() && lanes_[lane].messages.Contains(id.number)
               ? lanes_[lane].messages[id.number]
               : none_;
  }

  void PopFront() {
    auto& messages = lanes_[order_.front().lane].messages;
    messages[order_.front().number] = nullptr;
    order_.PopFront();
    while (!messages.empty() && messages.front() == nullptr) {
      messages.PopFront();
    }
  }

 private:
  // The messages of one channel, by their numbers. There are several only if
  // channels share a name.
  struct Lane {
    ChannelId channel;
    Ring<std::shared_ptr<Message>> messages = {};
  };
  struct Place {
    size_t lane;
    int64_t number;
  };

  static ChannelId ChannelOf(SendId id) { return id.channel; }
  static ChannelId ChannelOf(ReceiptId id) { return id.reader.channel; }

  size_t LaneOf(ChannelId channel) const {
    size_t lane = 0;
    while (lane < lanes_.size() && lanes_[lane].channel != channel) {
      ++lane;
    }
    return lane;
  }

  Ring<Place> order_;
  std::vector<Lane> lanes_;
  std::shared_ptr<Message> none_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_CHAIN_MESSAGES_H_
