#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_CHANNEL_TRACKER_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_CHANNEL_TRACKER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/report/cadence.h"
#include "cyber/tools/cyber_perf/report/histogram.h"
#include "cyber/tools/cyber_perf/report/loss_ledger.h"
#include "cyber/tools/cyber_perf/report/receipt_queue.h"
#include "cyber/tools/cyber_perf/report/scope.h"
#include "cyber/tools/cyber_perf/report/send_log.h"
#include "cyber/tools/cyber_perf/report/time_series.h"
#include "cyber/tools/cyber_perf/report/writer_sequences.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

class MessageFeed;
class ReportWriter;

// A process that reads a channel.
struct ChannelReader {
  struct Figures {
    int64_t received = 0;
    Histogram latency;
    WorstSample worst;
  };

  int process = 0;
  ReceiptQueue queue;
  LossLedger ledger;
  Figures figures;
  // Kept only while the channel has had no send.
  Cadence cadence;
  WriterSequences sequences;
};

// A receipt and its send, by their indexes.
struct Pairing {
  int reader;
  int64_t receipt;
  int64_t send;
  // Of the receipt, or of its first stage if it has no DISPATCH.
  int64_t dispatch_ns;
};

// Pairs the sends and the receipts of one channel, and keeps its figures.
//
// Adding an event only stores it. Settle pairs those for which nothing more can
// come, many at a time, so the order of events across processes matters little.
class ChannelTracker {
 public:
  // A channel that is not `shown` serves only chains.
  ChannelTracker(std::string name, uint32_t index, bool shown,
                 const Scope& scope);
  ~ChannelTracker();

  // The result lives as long as the tracker.
  ChannelReader* AddReader(int process);

  // The other stages go to a reader's queue.
  void AddWriterStage(int process, const Event& event) {
    if (event.id != kTransmitBegin) {
      sends_.AddStage(process, event.id, event.seq, event.stamp_ns);
      return;
    }
    const bool follows_on =
        writers_.Add(process, event.seq, scope_.Counts(event.stamp_ns));
    cadence_.Add(scope_, event.stamp_ns, event.seq, follows_on);
    last_sender_ = scope_.Counts(event.stamp_ns) ? process : last_sender_;
    sends_.Begin(process, event.seq, event.stamp_ns);
  }

  void set_on_pairing(std::function<void(const Pairing&)> on_pairing) {
    on_pairing_ = std::move(on_pairing);
  }

  // No event before `now_ns` is still to come.
  void Settle(int64_t now_ns, Patience patience);

  // Sends and receipts that are not settled.
  int64_t held() const;

  void Fill(ReportWriter* writer) const;
  void ResetFigures();

 private:
  struct StageFigures {
    int from;
    int to;
    Histogram latency;
  };

  struct Figures {
    std::vector<StageFigures> stages;
    // One more than the place in `stages`, or 0.
    uint8_t stage_place[kStageCount][kStageCount] = {};
    TimeSeries latency_over_time;
    int64_t close_calls = 0;
    int64_t negative_latencies = 0;
    int64_t repeated_dispatches = 0;
    int64_t stray_receipts = 0;
  };

  bool has_sends() const { return sends_.end_index() > 0; }

  void SettleReceipts(int64_t now_ns, Patience patience, ChannelReader* reader);
  bool BelongsToLaterReceipt(const Match& match,
                             const ReceiptQueue& queue) const;
  bool IsFinal(const Match& match, const Receipt& receipt, int64_t age_ns,
               Patience patience) const;
  // These three act on the reader's oldest receipt.
  void FoldTwins(const Match& match, ChannelReader* reader);
  void CountDelivery(const Match& match, ChannelReader* reader);
  void CountUnpaired(ChannelReader* reader);
  void NotePairing(const ChannelReader& reader, int64_t receipt, int64_t send);

  // The index of the first send that must be kept.
  int64_t FirstSendToKeep(int64_t now_ns, Patience patience) const;
  void RetireSends(int64_t until);
  void RetireSendsFor(int64_t until, ChannelReader* reader);

  // Between each two consecutive stages of a Send or a Receipt.
  template <typename Stamped>
  void CountStages(const Stamped& stamped);
  void CountStage(int from, int to, int64_t latency_ns);

  void FillCadence(const ReportWriter& writer, Channel* channel) const;
  void Warn(const Channel& channel, ReportWriter* writer) const;

  const Scope& scope_;
  SendLog sends_;
  WriterSequences writers_;
  Cadence cadence_;
  int last_sender_ = 0;
  std::vector<std::unique_ptr<ChannelReader>> readers_;
  Figures figures_;
  bool freed_early_ = false;

  const std::string name_;
  std::unique_ptr<MessageFeed> feed_;
  std::function<void(const Pairing&)> on_pairing_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_CHANNEL_TRACKER_H_
