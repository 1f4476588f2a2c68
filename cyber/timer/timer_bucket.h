#ifndef CYBER_TIMER_TIMER_BUCKET_H_
#define CYBER_TIMER_TIMER_BUCKET_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "cyber/timer/timer_task.h"

namespace apollo {
namespace cyber {

// Keeps tasks, which it does not own, in a min-heap. Each task stores its index
// in the heap, so any task can be removed in O(log n). Not thread-safe.
class TimerBucket {
 public:
  struct Entry {
    // The key is stored here so that comparisons need not read the tasks.
    uint64_t key;
    TimerTask* task;
  };

  TimerBucket() = default;
  TimerBucket(const TimerBucket&) = delete;
  TimerBucket& operator=(const TimerBucket&) = delete;

  bool empty() const { return heap_.empty(); }
  // The entries are not sorted.
  const std::vector<Entry>& entries() const { return heap_; }
  uint64_t LeastKey() const {
    return empty() ? std::numeric_limits<uint64_t>::max() : heap_.front().key;
  }

  // `task` must be in no bucket.
  void Add(TimerTask* task, uint64_t key);
  // `task` must be in this bucket.
  void Remove(TimerTask* task);
  // Removes a task with the least key. There must be one.
  TimerTask* Pop();
  // Removes and returns all entries.
  std::vector<Entry> Drain();

 private:
  // A 4-ary heap is half as deep as a binary one, and a node's children take 64
  // bytes, the size of a cache line.
  static constexpr size_t kArity = 4;

  // `hole` is the index of an unused entry. These move it up or down the heap
  // to where `key` belongs, and return its new index.
  size_t RaiseHole(size_t hole, uint64_t key);
  size_t SinkHole(size_t hole, uint64_t key);
  void Put(size_t index, Entry entry);

  std::vector<Entry> heap_;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_BUCKET_H_
