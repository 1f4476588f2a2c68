#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_LOSS_LEDGER_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_LOSS_LEDGER_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/report/ring.h"
#include "cyber/tools/cyber_perf/report/scope.h"
#include "cyber/tools/cyber_perf/trace/timeline.h"

namespace apollo::cyber::perf {

// A collection of seqs that remembers its first thousand runs of them.
class SeqRuns {
 public:
  void Add(uint64_t seq) { Add(Run{seq, seq}); }
  void Add(const SeqRuns& other);

  int64_t count() const { return count_; }

  // The most seqs that the two can have in common.
  int64_t MostInCommon(const SeqRuns& other) const;

 private:
  struct Run {
    uint64_t first;
    uint64_t last;
  };

  void Add(Run run);

  std::vector<Run> runs_;
  int64_t count_ = 0;
  int64_t forgotten_ = 0;
};

// Which sends of a channel one reader has received, and which it has lost. A
// send is known by its index in the channel.
class LossLedger {
 public:
  enum class Verdict { kNone, kLost, kMaybeLost };

  bool HasTaken(int64_t send) const {
    return received_ns_.Contains(send) && received_ns_[send] != kNoStamp;
  }

  // `oldest_send` is the first that has not been retired.
  void Take(int64_t send, int64_t oldest_send, int64_t received_ns) {
    if (received_ns_.empty()) {
      received_ns_.SkipTo(oldest_send);
    }
    while (received_ns_.end_index() <= send) {
      received_ns_.PushBack(kNoStamp);
    }
    received_ns_[send] = received_ns;
  }

  void AddUnpaired(uint64_t seq) { unpaired_.Add(seq); }

  // Above the index of every send that was taken.
  int64_t taken_until() const { return received_ns_.end_index(); }
  bool has_taken_any_unretired() const { return !received_ns_.empty(); }
  bool has_joined() const { return last_received_ns_ != kNoStamp; }
  int64_t last_received_ns() const { return last_received_ns_; }
  // Retired sends since the last that was taken.
  int64_t missed_since() const { return missed_.count(); }

  // Sends retire in order. One that was not taken is lost only if a later one
  // was, whose retirement then gives the verdict on all those since the last.
  Verdict Retire(uint64_t seq, bool counted, const BlindSpans& blind) {
    int64_t received_ns = kNoStamp;
    if (!received_ns_.empty()) {
      received_ns = received_ns_.front();
      received_ns_.PopFront();
    }
    if (received_ns == kNoStamp) {
      if (counted && has_joined()) {
        missed_.Add(seq);
      }
      return Verdict::kNone;
    }
    const Verdict verdict =
        missed_.count() == 0 ? Verdict::kNone : Judge(received_ns, blind);
    last_received_ns_ = received_ns;
    return verdict;
  }

  struct Totals {
    int64_t lost;
    int64_t maybe_lost;
    int64_t unpaired;
  };
  Totals totals() const;

  void ResetTotals();

 private:
  Verdict Judge(int64_t received_ns, const BlindSpans& blind);

  // By send, from the oldest that is unretired; kNoStamp if it was not taken.
  Ring<int64_t> received_ns_;
  int64_t last_received_ns_ = kNoStamp;
  // Since the last send that was taken.
  SeqRuns missed_;

  SeqRuns lost_;
  SeqRuns unpaired_;
  int64_t maybe_lost_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_LOSS_LEDGER_H_
