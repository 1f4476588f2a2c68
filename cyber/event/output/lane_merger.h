#ifndef CYBER_EVENT_OUTPUT_LANE_MERGER_H_
#define CYBER_EVENT_OUTPUT_LANE_MERGER_H_

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "cyber/event/buffer/journal.h"
#include "cyber/event/buffer/pool_layout.h"

namespace apollo {
namespace cyber {
namespace event {

// Merges the records of all lanes in the order of their ticks. The records of
// one lane always keep their order, even if their ticks disagree. Writers may
// go on appending during a merge, but the merger itself is not thread-safe.
//
// For each round, Add() the new chunks and call Begin(). Then call Next() until
// it returns null, and call Stage() after each batch of records is written.
class LaneMerger {
 public:
  // Appends `chunk` to its lane. If it is the first chunk of that lane, reading
  // skips its first `written` records.
  void Add(Chunk* chunk, uint32_t written);

  // Starts a round over the records that are committed now. A record whose
  // ticks are after `end` by at most `margin` is left for a later round, with
  // the rest of its lane. A record that is further ahead was stamped before the
  // counter restarted, so it is read in this round.
  void Begin(uint64_t end, uint64_t margin);

  // Returns the next record, or null at the end of the round.
  const Record* Next() {
    if (heap_.empty()) {
      return nullptr;
    }
    Lane* const lane = heap_.front().lane;
    const Record* const record = lane->next;
    __builtin_prefetch(reinterpret_cast<const char*>(record) +
                       lane->to_next_chunk);
    lane->next += record->length();
    if (!lane->touched) {
      lane->touched = true;
      touched_.push_back(lane);
    }
    if ((lane->next != lane->end || Refill(lane)) && IsDue(*lane->next)) {
      heap_.front().ticks = lane->next->ticks;
    } else {
      heap_.front() = heap_.back();
      heap_.pop_back();
    }
    if (heap_.size() > 1) {
      SiftDown();
    }
    return record;
  }

  // Stages every record that has been read as written. Appends to `finished`
  // the chunks that are sealed and have been read to their end.
  void Stage(Journal* journal, std::vector<Chunk*>* finished);

 private:
  struct Lane {
    // These bound the unread records of chunks.front().
    const Record* next = nullptr;
    const Record* end = nullptr;
    // The distance in bytes to the lane's next chunk, or 0 if it has none.
    // Next() prefetches that chunk, because another core wrote it.
    ptrdiff_t to_next_chunk = 0;
    bool touched = false;  // Whether it is in `touched_`.
    std::deque<Chunk*> chunks;
  };
  struct Head {
    uint64_t ticks;
    Lane* lane;
  };

  // Returns whether `record` belongs in this round, that is, whether its ticks
  // are outside the range (end_, end_ + margin_]. One comparison tests both
  // bounds: if ticks <= end_, the unsigned subtraction wraps around to a number
  // larger than any margin.
  bool IsDue(const Record& record) const {
    return record.ticks - (end_ + 1) >= margin_;
  }
  // Finds the lane's next unread records. Returns false if it has none.
  bool Refill(Lane* lane);
  // Restores the heap after its first element has changed.
  void SiftDown();

  std::unordered_map<uint64_t, Lane> lanes_;
  // A min-heap of the lanes whose next record is due.
  std::vector<Head> heap_;
  // The lanes read from, and the chunks finished, since the last Stage().
  std::vector<Lane*> touched_;
  std::vector<Chunk*> finished_;
  uint64_t end_ = 0;
  uint64_t margin_ = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_LANE_MERGER_H_
