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

// Reads the records of all lanes in the order of their ticks, and those of one
// lane in the order in which they were made, whatever their ticks say. Writers
// may go on appending meanwhile. One thread at a time.
//
//   Add()... Begin() { Next()... Stage() }...
class LaneMerger {
 public:
  // A chunk comes after the earlier ones of its lane. Reading starts at record
  // `written`.
  void Add(Chunk* chunk, uint32_t written);

  // Starts a round over what is committed now. A record whose ticks are after
  // `end` by at most `margin` is left for a later round, with the rest of its
  // lane. One that is further ahead is from before a restart of the counter.
  void Begin(uint64_t end, uint64_t margin);

  // Null at the end of the round.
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

  // Stages all that was read as written, and appends to `finished` the chunks
  // that are sealed and read to their end.
  void Stage(Journal* journal, std::vector<Chunk*>* finished);

 private:
  struct Lane {
    // The records of chunks.front() that are unread and in this round.
    const Record* next = nullptr;
    const Record* end = nullptr;
    // In bytes, or 0. Another core wrote that chunk, so it is fetched early.
    ptrdiff_t to_next_chunk = 0;
    bool touched = false;  // Whether it is in `touched_`.
    std::deque<Chunk*> chunks;
  };
  struct Head {
    uint64_t ticks;
    Lane* lane;
  };

  bool IsDue(const Record& record) const {
    return record.ticks - end_ - 1 >= margin_;
  }
  bool Refill(Lane* lane);
  void SiftDown();

  std::unordered_map<uint64_t, Lane> lanes_;
  std::vector<Head> heap_;  // The lanes with a record due, earliest first.
  std::vector<Lane*> touched_;
  std::vector<Chunk*> finished_;
  uint64_t end_ = 0;
  uint64_t margin_ = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_LANE_MERGER_H_
