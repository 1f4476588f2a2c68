#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_CHANNEL_PAIRER_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_CHANNEL_PAIRER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "cyber/tools/cyber_perf/pairing/callback_pairer.h"
#include "cyber/tools/cyber_perf/pairing/channel_reader.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/send_log.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// Pairs the sends and the receipts of one channel, and publishes what became of
// each message.
//
// Adding an event only stores it. Settle() later pairs and publishes many at a
// time, which keeps the channel's data in the cache, and makes the order of
// events across processes matter little.
class ChannelPairer {
 public:
  ChannelPairer(const fact::NewChannel& channel, const PairingContext& context,
                FactSinks sinks);

  // The result lives as long as this does.
  ChannelReader* AddReader(int process, int64_t joined_ns);

  // Starts to follow the consumers of one of its readers. The result lives as
  // long as this does.
  CallbackPairer* AddConsumersOf(const ChannelReader& reader);

  // Returns the number in the new send's id.
  int64_t AddSend(int process, WriterId writer, const Event& event) {
    return sends_.Begin(process, {writer, event.seq}, event.stamp_ns);
  }

  // Takes the writer's stages after TRANSMIT_BEGIN.
  void AddWriterStage(int process, const Event& event) {
    sends_.AddStage(process, event.stage(), event.seq, event.stamp_ns);
  }

  // No event before `now_ns` may be still to come.
  void Settle(int64_t now_ns, SettleMode mode);

  // Counts the sends and the receipts that are not settled.
  int64_t held() const;

 private:
  void SettleReceipts(int64_t now_ns, SettleMode mode, ChannelReader* reader);
  bool IsFinal(const Match& match, const HeldReceipt& receipt, int64_t age_ns,
               SettleMode mode) const;

  // These act on the reader's oldest receipt.
  void Deliver(const Match& match, ChannelReader* reader);
  void LeaveUnpaired(const Match& match, fact::UnpairedReceipt::Kind kind,
                     ChannelReader* reader);
  void MergeRepeats(const Match& match, ChannelReader* reader);

  int64_t FirstSendToKeep(int64_t now_ns, SettleMode mode) const;
  // These act on the sends whose indexes are below `until`.
  void CloseSends(int64_t until, SettleMode mode);
  void FindMisses(int64_t until, ChannelReader* reader);

  fact::Send SendAt(int64_t index) const;

  const ChannelId id_;
  const PairingContext& context_;
  const FactSinks sinks_;
  SendLog sends_;
  int64_t first_unpublished_send_ = 0;
  std::vector<std::unique_ptr<ChannelReader>> readers_;
  std::vector<std::unique_ptr<CallbackPairer>> consumers_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_CHANNEL_PAIRER_H_
