#ifndef CYBER_BASE_BOUNDED_QUEUE_H_
#define CYBER_BASE_BOUNDED_QUEUE_H_

// BoundedQueue is a FIFO queue of fixed capacity for any number of producers
// and consumers.
//
//   BoundedQueue<std::unique_ptr<Frame>> frames;
//   frames.Init(8, new BlockWaitStrategy());
//   frames.Enqueue(std::move(frame));         // False if it holds 8 already.
//   while (frames.WaitDequeue(&frame)) {...}  // Until BreakAllWait().
//
// A thread claims a position with one compare-and-swap, moves its element, and
// passes the slot on by writing the slot's `turn`. Producers and consumers
// share nothing but the slots while the queue is neither full nor empty.
//
// "Full" and "empty" are exact: an element whose Enqueue() has returned can be
// dequeued, and the room that a Dequeue() has made can be used. This has one
// cost. If the next slot is still being filled or emptied by one thread while
// later slots are already claimed, a call waits for that thread to finish.

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

#include "cyber/base/macros.h"
#include "cyber/base/wait_strategy.h"

namespace apollo {
namespace cyber {
namespace base {

// No other thread may use the queue during Init(), SetWaitStrategy() or the
// destructor. Everything else is thread-safe. Before Init() the capacity is 0.
// If T's copy or move throws, that one element is lost and the queue stays
// usable.
template <typename T>
class BoundedQueue {
 public:
  using value_type = T;
  using size_type = uint64_t;

  BoundedQueue() = default;
  BoundedQueue(const BoundedQueue&) = delete;
  BoundedQueue& operator=(const BoundedQueue&) = delete;
  ~BoundedQueue() { Reset(); }

  // Empties the queue and makes room for exactly `size` elements. If the memory
  // cannot be allocated, returns false and leaves a capacity of 0.
  bool Init(uint64_t size) { return Init(size, new SleepWaitStrategy()); }
  bool Init(uint64_t size, WaitStrategy* strategy);

  // Takes ownership. Null means a SleepWaitStrategy.
  void SetWaitStrategy(WaitStrategy* strategy) {
    strategy_.reset(strategy != nullptr ? strategy : new SleepWaitStrategy());
  }

  // These return false if the queue is full, and then leave `element`
  // untouched.
  bool Enqueue(const T& element) { return Push(element); }
  bool Enqueue(T&& element) { return Push(std::move(element)); }

  // Returns false if the queue is empty. The queue keeps no copy of the
  // element.
  bool Dequeue(T* element);

  // These retry until the strategy gives up or BreakAllWait() is called.
  bool WaitEnqueue(const T& element) { return WaitPush(element); }
  bool WaitEnqueue(T&& element) { return WaitPush(std::move(element)); }
  bool WaitDequeue(T* element) {
    return Retry([&] { return Dequeue(element); }, /*needs_room=*/false);
  }

  // Makes every current and future WaitEnqueue() and WaitDequeue() return
  // false, even if elements are left. Enqueue() and Dequeue() keep working.
  void BreakAllWait() {
    is_broken_ = true;
    strategy_->BreakAllWait();
  }

  // The following return snapshots, which other threads may outdate at once.
  uint64_t Size() const {
    // The head is read first, so that it cannot be ahead of the tail.
    const uint64_t head = CountOf(head_);
    return std::min(CountOf(tail_) - head, capacity_);
  }
  bool Empty() const { return Size() == 0; }
  // Returns the number of dequeues.
  uint64_t Head() const { return CountOf(head_); }
  // Returns 1 plus the number of enqueues that have begun.
  uint64_t Tail() const { return CountOf(tail_) + 1; }
  // Returns 1 plus the number of enqueues before the first unfinished one.
  // Takes time in proportion to Size().
  uint64_t Commit() const;

 private:
  // A position has a slot index in its low `index_bits_` bits, and above them
  // the number of laps around the ring. Any capacity then works without a
  // division.
  using Position = uint64_t;

  // A slot's `turn` holds the position that the slot stands for, with the phase
  // in the low two bits. A slot is abandoned if its element's constructor
  // threw.
  enum Phase : uint64_t { kVacant, kFilled, kAbandoned };
  static constexpr uint64_t Turn(Position position, Phase phase) {
    return position << 2 | phase;
  }

  struct Slot {
    explicit Slot(Position first) : turn(Turn(first, kVacant)) {}
    ~Slot() {}

    // Release stores pair with the acquire loads in Push() and Dequeue(): they
    // hand `element` from a producer to a consumer, and its storage back.
    std::atomic<uint64_t> turn;
    union {
      T element;
    };
  };

  // Runs `action` at the end of the scope, also when T has thrown.
  template <typename Action>
  struct Finally {
    Action& action;
    ~Finally() { action(); }
  };

  // Spins, then yields, then sleeps: only a sleep lets a thread of lower
  // real-time priority finish what the caller is waiting for.
  static void BackOff(unsigned attempt) {
    if (attempt < 6) {
      for (unsigned i = 0; i < 2U << attempt; ++i) {
        cpu_relax();
      }
    } else if (attempt < 32) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  }

  // If a compare-and-swap fails, another thread is making progress. Leaving its
  // cache lines alone for a moment is faster for both than retrying at once.
  static void BackOffAfterLostRace() { BackOff(4); }

  Position Lap() const { return Position{1} << index_bits_; }
  uint64_t IndexOf(Position position) const { return position & (Lap() - 1); }
  uint64_t CountOf(Position position) const {
    return (position >> index_bits_) * capacity_ + IndexOf(position);
  }
  Position After(Position position) const {
    const uint64_t index = IndexOf(position);
    return index + 1 < capacity_ ? position + 1 : position - index + Lap();
  }

  template <typename U>
  bool Push(U&& element);

  template <typename U>
  bool WaitPush(U&& element) {
    // A failed Push() does not move from its argument.
    return Retry([&] { return Push(std::forward<U>(element)); },
                 /*needs_room=*/true);
  }

  template <typename Attempt>
  bool Retry(Attempt attempt, bool needs_room);

  bool CanProceed(bool needs_room) const {
    return needs_room ? Size() < capacity_ : !Empty();
  }

  void Reset();

  Slot* slots_ = nullptr;
  uint64_t capacity_ = 0;
  int index_bits_ = 0;
  std::unique_ptr<WaitStrategy> strategy_{new SleepWaitStrategy()};
  std::atomic<bool> is_broken_{false};

  // This uses padding because C++14's `new` ignores alignas. It is two cache
  // lines wide because processors fetch lines in pairs. Claims on the two
  // positions are seq_cst; BlockWaitStrategy::BlockFor() says why.
  char before_head_[2 * CACHELINE_SIZE] = {};
  std::atomic<Position> head_{0};
  char before_tail_[2 * CACHELINE_SIZE] = {};
  std::atomic<Position> tail_{0};
  char after_tail_[2 * CACHELINE_SIZE] = {};
};

template <typename T>
bool BoundedQueue<T>::Init(uint64_t size, WaitStrategy* strategy) {
  Reset();
  SetWaitStrategy(strategy);
  if (size == 0) {
    return true;
  }
  void* memory = nullptr;
  if (size > PTRDIFF_MAX / sizeof(Slot) ||
      posix_memalign(&memory, std::max<size_t>(alignof(Slot), CACHELINE_SIZE),
                     size * sizeof(Slot)) != 0) {
    return false;
  }
  slots_ = static_cast<Slot*>(memory);
  capacity_ = size;
  while (Lap() < size) {
    ++index_bits_;
  }
  for (Position position = 0; position < size; ++position) {
    new (&slots_[position]) Slot(position);
  }
  return true;
}

template <typename T>
template <typename U>
inline bool BoundedQueue<T>::Push(U&& element) {
  if (cyber_unlikely(capacity_ == 0)) {
    return false;
  }
  for (unsigned waits = 0;;) {
    Position tail = tail_.load();
    Slot& slot = slots_[IndexOf(tail)];
    const uint64_t turn = slot.turn.load(std::memory_order_acquire);
    if (cyber_unlikely(turn < Turn(tail, kVacant))) {
      // The previous lap's element is still here. The queue is full, unless a
      // consumer has already claimed a later slot.
      if (head_.load() + Lap() <= After(tail)) {
        return false;
      }
      BackOff(waits++);
    } else if (cyber_likely(tail_.compare_exchange_strong(tail, After(tail)))) {
      Phase phase = kAbandoned;
      const auto publish = [&] {
        slot.turn.store(Turn(tail, phase), std::memory_order_release);
        strategy_->NotifyOne();
      };
      const Finally<decltype(publish)> finally{publish};
      new (std::addressof(slot.element)) T(std::forward<U>(element));
      phase = kFilled;
      return true;
    } else {
      BackOffAfterLostRace();
    }
  }
}

template <typename T>
inline bool BoundedQueue<T>::Dequeue(T* element) {
  if (cyber_unlikely(capacity_ == 0)) {
    return false;
  }
  for (unsigned waits = 0;;) {
    Position head = head_.load();
    Slot& slot = slots_[IndexOf(head)];
    const uint64_t turn = slot.turn.load(std::memory_order_acquire);
    if (cyber_unlikely(turn <= Turn(head, kVacant))) {
      // The slot has no element yet. The queue is empty, unless a producer has
      // already claimed a later slot.
      if (tail_.load() <= After(head)) {
        return false;
      }
      BackOff(waits++);
    } else if (cyber_likely(head_.compare_exchange_strong(head, After(head)))) {
      const bool is_filled = turn == Turn(head, kFilled);
      const auto vacate = [&] {
        if (is_filled) {
          slot.element.~T();
        }
        slot.turn.store(Turn(head + Lap(), kVacant), std::memory_order_release);
        strategy_->NotifyRoom();
      };
      const Finally<decltype(vacate)> finally{vacate};
      if (cyber_likely(is_filled)) {
        *element = std::move(slot.element);
        return true;
      }
    } else {
      BackOffAfterLostRace();
    }
  }
}

template <typename T>
template <typename Attempt>
bool BoundedQueue<T>::Retry(Attempt attempt, bool needs_room) {
  for (unsigned waits = 0; !is_broken_;) {
    if (attempt()) {
      return true;
    }
    if (CanProceed(needs_room)) {
      // Another thread has claimed the slot and is moving its element.
      BackOff(waits++);
    } else if (!strategy_->WaitFor({needs_room, [this, needs_room] {
                                      return CanProceed(needs_room);
                                    }})) {
      break;
    }
  }
  return false;
}

template <typename T>
uint64_t BoundedQueue<T>::Commit() const {
  Position position = head_;
  const Position tail = tail_;
  while (position < tail &&
         slots_[IndexOf(position)].turn > Turn(position, kVacant)) {
    position = After(position);
  }
  return CountOf(position) + 1;
}

template <typename T>
void BoundedQueue<T>::Reset() {
  for (Position position = head_; position != tail_;
       position = After(position)) {
    Slot& slot = slots_[IndexOf(position)];
    if (slot.turn == Turn(position, kFilled)) {
      slot.element.~T();
    }
  }
  std::free(std::exchange(slots_, nullptr));
  capacity_ = 0;
  index_bits_ = 0;
  head_ = 0;
  tail_ = 0;
  is_broken_ = false;
}

}  // namespace base
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BASE_BOUNDED_QUEUE_H_
