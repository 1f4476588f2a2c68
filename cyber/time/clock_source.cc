#include "cyber/time/clock_source.h"

#include <utility>

#include "cyber/state.h"

namespace apollo {
namespace cyber {
namespace time_internal {

ClockSource::ClockSource(SettableClock* clock, std::function<void()> on_change)
    : on_change_(std::move(on_change)) {
  std::lock_guard<std::mutex> lock(mutex_);
  subscription_ =
      clock->Subscribe([this](const ClockJump& jump) { Hear(jump); });
  const SettableClock::State state = clock->Snapshot();
  latest_.now = state.now;
  latest_.mocked = state.mode == proto::MODE_MOCK;
}

Reading ClockSource::Read() {
  std::lock_guard<std::mutex> lock(mutex_);
  if (!latest_.mocked) {
    latest_.now = Time::MonoTime();
  }
  return latest_;
}

bool ClockSource::Wait(const Reading& last, Time deadline) {
  const uint32_t ticket = changed_.Ticket();
  const Reading current = Read();
  if (current.now >= deadline || current.jumps.rewinds != last.jumps.rewinds ||
      current.jumps.mode_changes != last.jumps.mode_changes) {
    return true;
  }
  if (current.mocked) {
    changed_.Wait(ticket, Time::MonoTime() + kShutdownPoll);
    return !IsShutdown();
  }
  const ScopedPromptWakeups prompt;
  changed_.Wait(ticket, deadline);
  return true;
}

void ClockSource::Hear(const ClockJump& jump) {
  {
    std::lock_guard<std::mutex> lock(mutex_);
    latest_.mocked = jump.to_mode == proto::MODE_MOCK;
    latest_.now = latest_.mocked ? jump.to : Time::MonoTime();
    JumpHistory& jumps = latest_.jumps;
    if (jump.ChangesMode() || jump.to < jump.from) {
      ++(jump.ChangesMode() ? jumps.mode_changes : jumps.rewinds);
      jumps.last_break = jump.Size();
      jumps.resumed_at = latest_.now;
    } else if (jump.Size() > kLongestOrdinaryStep) {
      ++jumps.leaps;
      jumps.last_leap = jump.Size();
    }
  }
  changed_.NotifyAll();
  if (on_change_) {
    on_change_();
  }
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
