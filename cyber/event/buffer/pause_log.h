#ifndef CYBER_EVENT_BUFFER_PAUSE_LOG_H_
#define CYBER_EVENT_BUFFER_PAUSE_LOG_H_

#include <atomic>
#include <cstdint>

namespace apollo {
namespace cyber {
namespace event {

// Passes the times of pauses to the IO thread, or to recovery. It takes no lock
// and no chunk, so it works while the pool is full. It lives in the pool, where
// all zeros is an empty log. Changing its members needs a new kPoolVersion.
//
// A pause lasts as long as it has a hold. Counting holds lets threads switch
// recording at the same time, and still leave no moment uncovered:
//
//   log.Hold(Ticks());  SwitchOff();  ...  SwitchOn();  log.Release(Ticks());
//
// The reader sees a series of edges. Edge 2n is the beginning of pause n, and
// edge 2n + 1 is its end. Thread-safe.
class PauseLog {
 public:
  // If more pauses than this are unread, the oldest are read as a single one.
  static constexpr uint64_t kCapacity = 48;

  struct Edge {
    // It is 0 for a beginning whose time has been overwritten.
    uint64_t ticks;
    uint64_t next;  // The number of the edge to read after this one.
  };

  // Begins a pause, unless one is in progress.
  void Hold(uint64_t ticks);
  // Undoes one Hold(), which may be another thread's. The last ends the pause.
  void Release(uint64_t ticks);

  // Reads the edge `number`, which is 0 or the `next` of an earlier edge.
  // Returns false if it has not happened yet.
  bool Read(uint64_t number, Edge* edge) const;

  // Returns whether a reader can have come as far as the edge `number`.
  bool CanReach(uint64_t number) const { return number / 2 <= Ended(); }

 private:
  static constexpr int kHoldBits = 20;
  // One slot is for the pause in progress, and one is cleared for the next.
  static constexpr uint64_t kSlots = kCapacity + 2;

  struct Slot {
    std::atomic<uint64_t> begin_ticks;  // It is 0 until the pause begins.
    std::atomic<uint64_t> end_ticks;
  };

  uint64_t Ended() const { return state_ >> kHoldBits; }

  // All accesses are sequentially consistent. Release() fills its slot and then
  // counts the pause in `state_`, which pairs with Read() loading `state_`
  // before an end. It clears a slot only after `state_` shows that slot as
  // overwritten, which pairs with Read() loading `state_` again afterwards.
  //
  // The low bits of `state_` count holds, and the rest count ended pauses.
  std::atomic<uint64_t> state_;
  Slot slots_[kSlots];
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_PAUSE_LOG_H_
