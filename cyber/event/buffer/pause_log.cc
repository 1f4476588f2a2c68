#include "cyber/event/buffer/pause_log.h"

#include <algorithm>

namespace apollo {
namespace cyber {
namespace event {

constexpr uint64_t PauseLog::kCapacity;

// A thread writes to slots only while it has a hold. The pause cannot end
// meanwhile, so a preempted thread never writes to a slot that has been reused.

void PauseLog::Hold(uint64_t ticks) {
  const uint64_t pause = state_++ >> kHoldBits;
  // Every holder tries this, because the first may have been preempted.
  uint64_t unset = 0;
  slots_[pause % kSlots].begin_ticks.compare_exchange_strong(
      unset, std::max<uint64_t>(ticks, 1));
}

void PauseLog::Release(uint64_t ticks) {
  uint64_t state = state_;
  const uint64_t pause = state >> kHoldBits;

  std::atomic<uint64_t>& end_ticks = slots_[pause % kSlots].end_ticks;
  uint64_t latest = end_ticks;
  while (latest < ticks && !end_ticks.compare_exchange_weak(latest, ticks)) {
  }
  Slot& next = slots_[(pause + 1) % kSlots];
  next.begin_ticks = 0;
  next.end_ticks = 0;

  const uint64_t last_hold = pause << kHoldBits | 1;
  const uint64_t ended = (pause + 1) << kHoldBits;
  while (!state_.compare_exchange_weak(
      state, state == last_hold ? ended : state - 1)) {
  }
}

bool PauseLog::Read(uint64_t number, Edge* edge) const {
  const bool is_end = number % 2 == 1;
  uint64_t pause = number / 2;
  if (is_end && pause >= Ended()) {
    return false;
  }
  for (;;) {
    const Slot& slot = slots_[pause % kSlots];
    const uint64_t ticks = is_end ? slot.end_ticks : slot.begin_ticks;
    const uint64_t ended = Ended();
    if (ended <= pause + kCapacity) {
      *edge = {ticks, 2 * pause + (is_end ? 2 : 1)};
      return is_end || ticks != 0;
    }
    // The slot may have been reused. The pause is taken to last until the end
    // of the oldest one that is intact, which covers all those in between.
    pause = ended - kCapacity;
    if (!is_end) {
      *edge = {0, 2 * pause + 1};
      return true;
    }
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
