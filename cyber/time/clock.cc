#include "cyber/time/clock.h"

#include <string>
#include <utility>

#include "cyber/common/global_data.h"
#include "cyber/time/logging.h"

namespace apollo {
namespace cyber {

using time_internal::LogError;
using time_internal::ProcessClock;

static_assert(Clock::PRECISION >= 1000000,
              "The wall clock must resolve microseconds");
constexpr int64_t Clock::PRECISION;

time_internal::SettableClock* time_internal::ProcessClock() {
  return &Clock::Instance()->clock_;
}

Clock::Clock()
    : clock_(common::GlobalData::Instance()
                 ->Config()
                 .run_mode_conf()
                 .clock_mode()) {}

void Clock::SetMode(ClockMode new_mode) {
  if (!ProcessClock()->SetMode(new_mode)) {
    LogError("Clock::SetMode ignores the unknown mode " +
             std::to_string(new_mode));
  }
}

void Clock::SetNow(const Time& now) {
  if (!ProcessClock()->SetNow(now)) {
    LogError("Clock::SetNow does nothing unless the mode is MODE_MOCK");
  }
}

bool Clock::SleepUntil(const Time& deadline) {
  return ProcessClock()->SleepUntil(deadline);
}

bool Clock::SleepFor(const Duration& duration) {
  return ProcessClock()->SleepFor(duration);
}

ClockSubscription Clock::Subscribe(
    std::function<void(const ClockJump&)> callback,
    const Duration& min_forward_step) {
  return ProcessClock()->Subscribe([callback = std::move(callback),
                                    min_forward_step](const ClockJump& jump) {
    if (jump.ChangesMode() || jump.to < jump.from ||
        jump.Size() >= min_forward_step) {
      callback(jump);
    }
  });
}

}  // namespace cyber
}  // namespace apollo
