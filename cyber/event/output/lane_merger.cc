#include "cyber/event/output/lane_merger.h"

#include <algorithm>
#include <utility>

namespace apollo {
namespace cyber {
namespace event {

void LaneMerger::Add(Chunk* chunk, uint32_t written) {
  Lane& lane = lanes_[chunk->lane];
  if (lane.chunks.empty()) {
    lane.next = lane.end = chunk->records + written;
  }
  lane.chunks.push_back(chunk);
}

void LaneMerger::Begin(uint64_t end, uint64_t margin) {
  end_ = end;
  margin_ = margin;
  heap_.clear();
  for (auto it = lanes_.begin(); it != lanes_.end();) {
    Lane* const lane = &it->second;
    if (Refill(lane) && IsDue(*lane->next)) {
      heap_.push_back({lane->next->ticks, lane});
    }
    it = lane->chunks.empty() ? lanes_.erase(it) : std::next(it);
  }
  // A sorted array is a heap.
  std::sort(heap_.begin(), heap_.end(),
            [](const Head& a, const Head& b) { return a.ticks < b.ticks; });
}

bool LaneMerger::Refill(Lane* lane) {
  while (!lane->chunks.empty()) {
    Chunk* const chunk = lane->chunks.front();
    // Acquire pairs with the releases in ThreadWriter.
    const uint32_t committed = chunk->committed.load(std::memory_order_acquire);
    lane->end = chunk->records + (committed & ~Chunk::kSealed);
    if (lane->next != lane->end) {
      Chunk* const following = lane->chunks[lane->chunks.size() > 1 ? 1 : 0];
      __builtin_prefetch(following);
      lane->to_next_chunk = (following - chunk) * ptrdiff_t{sizeof(Chunk)};
      return true;
    }
    if ((committed & Chunk::kSealed) == 0) {
      return false;
    }
    finished_.push_back(chunk);
    lane->chunks.pop_front();
    if (!lane->chunks.empty()) {
      lane->next = lane->chunks.front()->records;
    }
  }
  return false;
}

void LaneMerger::SiftDown() {
  const Head moved = heap_.front();
  size_t hole = 0;
  for (size_t child = 1; child < heap_.size(); child = 2 * hole + 1) {
    // Adding the comparison picks the earlier child without a branch.
    child +=
        child + 1 < heap_.size() && heap_[child + 1].ticks < heap_[child].ticks;
    if (moved.ticks <= heap_[child].ticks) {
      break;
    }
    heap_[hole] = heap_[child];
    hole = child;
  }
  heap_[hole] = moved;
}

void LaneMerger::Stage(Journal* journal, std::vector<Chunk*>* finished) {
  for (Lane* lane : touched_) {
    lane->touched = false;
    if (!lane->chunks.empty()) {
      Chunk* const chunk = lane->chunks.front();
      journal->StageProgress(
          chunk, static_cast<uint32_t>(lane->next - chunk->records));
    }
  }
  touched_.clear();
  for (Chunk* chunk : finished_) {
    journal->StageProgress(
        chunk,
        chunk->committed.load(std::memory_order_relaxed) & ~Chunk::kSealed);
    finished->push_back(chunk);
  }
  finished_.clear();
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
