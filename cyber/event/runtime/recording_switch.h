#ifndef CYBER_EVENT_RUNTIME_RECORDING_SWITCH_H_
#define CYBER_EVENT_RUNTIME_RECORDING_SWITCH_H_

#include <atomic>

#include "cyber/event/buffer/pause_log.h"
#include "cyber/event/clock/tick_clock.h"

namespace apollo {
namespace cyber {
namespace event {

// Switches recording on and off, and keeps a pause open in the trace for all
// the time that it is off. The time before the process has a trace is not a
// pause. Thread-safe, and no method waits for another thread.
class RecordingSwitch {
 public:
  // Recording calls test `state`, which must start as 0. It has the bits of
  // `types` while recording is on. The switch uses bits 5 to 7 for itself.
  RecordingSwitch(std::atomic<unsigned>* state, unsigned types,
                  TickClock* clock)
      : state_(state), types_(types), clock_(clock) {}

  // `log` is that of the process's trace.
  void SwitchOn(PauseLog* log);
  void SwitchOff();

  // Call this before a thread's first event. A forked child starts its trace
  // there, and another thread may have switched recording off meanwhile.
  void NoteTrace(PauseLog* log);

  // Switches off without beginning a pause. Later calls change nothing.
  void ShutDown() { *state_ = kShutDown; }

  // The child stays on or off, but the trace and its pause are the parent's.
  void AfterForkInChild() { *state_ &= ~kHasTrace; }

  bool is_recording() const { return (*state_ & types_) != 0; }
  bool is_shut_down() const { return *state_ == kShutDown; }

 private:
  static constexpr unsigned kOn = 1u << 5;
  static constexpr unsigned kHasTrace = 1u << 6;
  static constexpr unsigned kShutDown = 1u << 7;
  // In this state, the switch has one hold on the log.
  static constexpr unsigned kPaused = kHasTrace;

  // Changes the state from `*expected` to kPaused. If the state is another, it
  // stores that in `expected` and returns false.
  bool TryToPause(unsigned* expected);

  // Both atomics are sequentially consistent. `log_` is stored before kHasTrace
  // is set, which pairs with loading it after kHasTrace has been seen.
  std::atomic<unsigned>* const state_;
  std::atomic<PauseLog*> log_{nullptr};
  const unsigned types_;
  TickClock* const clock_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_RECORDING_SWITCH_H_
