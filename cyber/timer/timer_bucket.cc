#include "cyber/timer/timer_bucket.h"

#include <algorithm>
#include <utility>

namespace apollo {
namespace cyber {

void TimerBucket::Add(TimerTask* task, uint64_t key) {
  heap_.emplace_back();
  task->bucket = this;
  Put(RaiseHole(heap_.size() - 1, key), {key, task});
}

void TimerBucket::Remove(TimerTask* task) {
  const Entry last = heap_.back();
  heap_.pop_back();
  task->bucket = nullptr;
  if (last.task != task) {
    Put(SinkHole(RaiseHole(task->bucket_index, last.key), last.key), last);
  }
}

TimerTask* TimerBucket::Pop() {
  TimerTask* const task = heap_.front().task;
  Remove(task);
  return task;
}

std::vector<TimerBucket::Entry> TimerBucket::Drain() {
  for (const Entry& entry : heap_) {
    entry.task->bucket = nullptr;
  }
  return std::exchange(heap_, {});
}

size_t TimerBucket::RaiseHole(size_t hole, uint64_t key) {
  while (hole > 0) {
    const size_t parent = (hole - 1) / kArity;
    if (heap_[parent].key <= key) {
      break;
    }
    Put(hole, heap_[parent]);
    hole = parent;
  }
  return hole;
}

size_t TimerBucket::SinkHole(size_t hole, uint64_t key) {
  while (hole * kArity + 1 < heap_.size()) {
    const size_t first = hole * kArity + 1;
    const auto least = std::min_element(
        heap_.begin() + first,
        heap_.begin() + std::min(first + kArity, heap_.size()),
        [](const Entry& a, const Entry& b) { return a.key < b.key; });
    if (key <= least->key) {
      break;
    }
    Put(hole, *least);
    hole = least - heap_.begin();
  }
  return hole;
}

void TimerBucket::Put(size_t index, Entry entry) {
  heap_[index] = entry;
  entry.task->bucket_index = index;
}

}  // namespace cyber
}  // namespace apollo
