#ifndef CYBER_TIMER_TIMER_BUCKET_H_
#define CYBER_TIMER_TIMER_BUCKET_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "cyber/timer/timer_task.h"

namespace apollo {
namespace cyber {

// A min-heap of tasks that it does not own. Each task knows its place, so any
// can be removed in O(log n). Not thread-safe.
class TimerBucket {
 public:
  struct Entry {
    uint64_t key;  // Here, not in the task, so that comparing misses no cache.
    TimerTask* task;
  };

  TimerBucket() = default;
  TimerBucket(const TimerBucket&) = delete;
  TimerBucket& operator=(const TimerBucket&) = delete;

  bool empty() const { return heap_.empty(); }
  // In no useful order.
  const std::vector<Entry>& entries() const { return heap_; }
  uint64_t LeastKey() const {
    return empty() ? std::numeric_limits<uint64_t>::max() : heap_.front().key;
  }

  // `task` must be in no bucket.
  void Add(TimerTask* task, uint64_t key);
  // `task` must be in this one.
  void Remove(TimerTask* task);
  // Removes a task with the least key. There must be one.
  TimerTask* Pop();
  // Removes them all.
  std::vector<Entry> Drain();

 private:
  // Half as deep as a binary heap, and the children fill one cache line.
  static constexpr size_t kArity = 4;

  // These move a hole to where `key` belongs, and return its index.
  size_t RaiseHole(size_t hole, uint64_t key);
  size_t SinkHole(size_t hole, uint64_t key);
  void Put(size_t index, Entry entry);

  std::vector<Entry> heap_;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_BUCKET_H_
