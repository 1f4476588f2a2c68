#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_MESSAGE_FEED_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_MESSAGE_FEED_H_

#include <cstdint>
#include <map>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/report/loss_ledger.h"
#include "cyber/tools/cyber_perf/report/observer.h"
#include "cyber/tools/cyber_perf/report/receipt_queue.h"
#include "cyber/tools/cyber_perf/report/send_log.h"

namespace apollo::cyber::perf {

// Tells the observer of one channel's messages. A send that a reader has missed
// is kept here until it is known whether the reader lost it or had left.
class MessageFeed {
 public:
  // `channel` must outlive this.
  MessageFeed(absl::string_view channel, uint32_t channel_index,
              Observer* observer)
      : channel_(channel),
        channel_index_(channel_index),
        observer_(*observer) {}

  // Before `send` is marked as announced. `send_stages` are those of its stages
  // that the receipt went through.
  void Delivered(int64_t index, const Send& send, uint32_t send_stages,
                 int reader, const Receipt& receipt);
  void Unpaired(int reader, const Receipt& receipt);

  void Missed(int64_t index, const Send& send, int reader);
  // On all that `reader` has missed since the previous verdict. kNone means
  // that it had left.
  void Judged(int reader, LossLedger::Verdict verdict);
  // After all readers have had their turn with the send.
  void Retired(int64_t index, const Send& send);

 private:
  struct Doubt {
    Send send;
    int parties;
  };

  MessageRecord Describe(MessageRecord::Outcome outcome, int64_t index,
                         const Send& send) const;
  // Ends one party's interest in a doubtful send.
  void Release(int64_t index);

  const absl::string_view channel_;
  const uint32_t channel_index_;
  Observer& observer_;
  // By send. Its parties are the readers that missed it, and the channel until
  // it retires it.
  std::map<int64_t, Doubt> doubts_;
  // By reader.
  std::map<int, std::vector<int64_t>> missed_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_MESSAGE_FEED_H_
