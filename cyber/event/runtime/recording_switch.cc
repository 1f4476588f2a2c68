#include "cyber/event/runtime/recording_switch.h"

namespace apollo {
namespace cyber {
namespace event {

void RecordingSwitch::SwitchOn(PauseLog* log) {
  log_ = log;
  unsigned state = *state_;
  while (state != kShutDown &&
         !state_->compare_exchange_weak(state, types_ | kOn | kHasTrace)) {
  }
  if (state == kPaused) {
    log->Release(clock_->Sample().ticks);
  }
}

void RecordingSwitch::SwitchOff() {
  unsigned state = *state_;
  while ((state & kOn) != 0) {
    if ((state & kHasTrace) != 0 ? TryToPause(&state)
                                 : state_->compare_exchange_weak(state, 0)) {
      return;
    }
  }
}

void RecordingSwitch::NoteTrace(PauseLog* log) {
  log_ = log;
  unsigned state = *state_;
  while ((state & (kHasTrace | kShutDown)) == 0) {
    if ((state & kOn) != 0
            ? state_->compare_exchange_weak(state, state | kHasTrace)
            : TryToPause(&state)) {
      return;
    }
  }
}

bool RecordingSwitch::TryToPause(unsigned* expected) {
  // The hold comes first, so that no event is turned away before the pause is
  // in the pool, even if the process dies here.
  PauseLog* const log = log_;
  log->Hold(clock_->Sample().ticks);
  if (state_->compare_exchange_strong(*expected, kPaused)) {
    return true;
  }
  log->Release(clock_->Sample().ticks);
  return false;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
