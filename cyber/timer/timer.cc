#include "cyber/timer/timer.h"

#include "cyber/common/global_data.h"
#include "cyber/time/logging.h"
#include "cyber/timer/timer_manager.h"
#include "cyber/timer/timer_trace.h"

namespace apollo {
namespace cyber {

namespace {

constexpr Duration kMinPeriod = Duration::FromMicroseconds(100);

TimerTask::Plan PlanOf(const TimerOption& option) {
  TimerTask::Plan plan;
  plan.period = option.interval.IsZero()
                    ? Duration::FromMilliseconds(option.period)
                    : option.interval;
  if (!option.oneshot) {
    plan.missed_ticks = option.missed_ticks;
  }
  plan.oneshot = option.oneshot;
  plan.follow_clock = option.follow_clock;
  plan.trace_id = timer_internal::TraceIdOf(option.name);
  return plan;
}

// Returns why the timer cannot start, or null if it can.
const char* FindProblem(const TimerTask::Plan& plan, bool has_callback) {
  if (plan.period <= Duration()) {
    return "its period must be positive";
  }
  if (!plan.oneshot && plan.period < kMinPeriod) {
    return "its period must be at least 100us";
  }
  return has_callback ? nullptr : "it has no callback";
}

}  // namespace

Timer::Timer() : Timer(TimerOption()) {}

Timer::Timer(TimerOption option)
    : option_(std::move(option)), task_(std::make_shared<TimerTask>()) {}

Timer::Timer(uint32_t period_ms, std::function<void()> callback, bool oneshot)
    : Timer(TimerOption(period_ms, std::move(callback), oneshot)) {}

Timer::Timer(const Duration& period, std::function<void()> callback,
             bool oneshot)
    : Timer(TimerOption(period, std::move(callback), oneshot)) {}

Timer::~Timer() { Stop(); }

void Timer::SetTimerOption(TimerOption option) {
  std::lock_guard<std::mutex> lock(option_mutex_);
  // The swap lets the old callback be destroyed after the lock is released.
  std::swap(option_, option);
}

void Timer::Start() {
  if (!common::GlobalData::Instance()->IsRealityMode()) {
    return;
  }
  std::unique_lock<std::mutex> lock(option_mutex_);
  const TimerTask::Plan plan = PlanOf(option_);
  std::function<void()> callback = option_.callback;
  lock.unlock();
  const char* const problem = FindProblem(plan, callback != nullptr);
  if (problem == nullptr) {
    Manager()->Start(task_.get(), plan, std::move(callback));
  } else if (!IsStarted()) {
    time_internal::LogError(timer_internal::Describe(plan) +
                            " cannot start: " + problem);
  }
}

void Timer::Stop() { Manager()->Stop(task_.get()); }

void Timer::Cancel() { Manager()->Cancel(task_.get()); }

bool Timer::IsStarted() const { return Manager()->IsStarted(*task_); }

TimerStats Timer::Stats() const { return Manager()->Stats(*task_); }

bool Timer::WaitForDueCallbacks(const Duration& timeout) {
  return Manager()->WaitForDueCallbacks(timeout);
}

timer_internal::TimerManager* Timer::Manager() {
  return TimingWheel::Instance()->manager_;
}

}  // namespace cyber
}  // namespace apollo
