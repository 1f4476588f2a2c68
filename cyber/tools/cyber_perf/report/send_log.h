#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_SEND_LOG_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_SEND_LOG_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "cyber/tools/cyber_perf/report/loss_ledger.h"
#include "cyber/tools/cyber_perf/report/receipt_queue.h"
#include "cyber/tools/cyber_perf/report/ring.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// The stages of one message in its writer.
struct Send {
  int64_t stamp(int stage) const { return stamps_ns[stage]; }
  int64_t begin_ns() const { return stamps_ns[kTransmitBegin]; }

  uint64_t seq;
  std::array<int64_t, kFirstReaderStage> stamps_ns;
  uint32_t link;
  uint32_t process : 24;
  // A bit for each stamp that is set.
  uint32_t stages : kFirstReaderStage;
  // Whether the observer has had a record of it.
  bool announced : 1;
};

// The best send for a receipt.
struct Match {
  // One distance is a rival of another unless it is over this many times
  // longer.
  static constexpr int64_t kRivalFactor = 4;

  bool found() const { return send != kNoIndex; }
  bool close_call() const {
    return found() && runner_up_ns / kRivalFactor <= distance_ns;
  }

  int64_t send = kNoIndex;
  int64_t distance_ns = INT64_MAX;
  int64_t runner_up_ns = INT64_MAX;
};

// The sends of a channel that a receipt may yet pair with, oldest first.
class SendLog : public SeqRing<Send> {
 public:
  void Begin(int process, uint64_t seq, int64_t stamp_ns) {
    Send& send = Extend(seq);
    send.stamps_ns[kTransmitBegin] = stamp_ns;
    send.process = process;
    send.stages = StageBit(kTransmitBegin);
    send.announced = false;
  }

  // Adds a later stage to the process's newest send of `seq`, if there is one.
  void AddStage(int process, int stage, uint64_t seq, int64_t stamp_ns) {
    ForEach(seq, [&](int64_t index) {
      Send& send = (*this)[index];
      if (send.process != process) {
        return true;
      }
      send.stamps_ns[stage] = stamp_ns;
      send.stages |= StageBit(stage);
      return false;
    });
  }

  // The send of the receipt's seq that is nearest in time, within the horizon,
  // and that `reader` has not taken. Only another process's may be the later.
  Match Find(const Receipt& receipt, int reader, const LossLedger& taken,
             int64_t horizon_ns) const {
    Match match;
    const auto consider = [&](int64_t index) {
      const Send& send = (*this)[index];
      const int64_t delay_ns = receipt.first_ns - send.begin_ns();
      const int64_t distance_ns = std::abs(delay_ns);
      if (distance_ns <= horizon_ns &&
          (delay_ns >= 0 || send.process != reader) && !taken.HasTaken(index)) {
        match.runner_up_ns = std::min(match.runner_up_ns,
                                      std::max(match.distance_ns, distance_ns));
        if (distance_ns <= match.distance_ns) {
          match.send = index;
          match.distance_ns = distance_ns;
        }
      }
      return true;
    };
    if (!ForEach(receipt.seq, consider)) {
      // Too many sends share the seq, as where a program gives none.
      match = {};
      const int64_t middle = FirstAfter(receipt.first_ns);
      for (int64_t index = middle + kNeighbours; index >= middle - kNeighbours;
           --index) {
        if (Contains(index) && (*this)[index].seq == receipt.seq) {
          consider(index);
        }
      }
    }
    return match;
  }

 private:
  static constexpr int64_t kNeighbours = 128;

  int64_t FirstAfter(int64_t stamp_ns) const {
    int64_t low = begin_index();
    for (int64_t high = end_index(); low < high;) {
      const int64_t middle = low + (high - low) / 2;
      if ((*this)[middle].begin_ns() <= stamp_ns) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_SEND_LOG_H_
