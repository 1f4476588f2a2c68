#ifndef CYBER_TIMER_TESTING_FAKE_HOST_H_
#define CYBER_TIMER_TESTING_FAKE_HOST_H_

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

#include "cyber/timer/timer_host.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// A host for TimerManager whose time, alarm and Async act only when the test
// calls RunUntil(). The test sets and reads the public fields. Not thread-safe.
class FakeHost final : public TimerHost {
 public:
  // Advances time, expiring the alarm `lateness` late and running posted jobs.
  void RunUntil(Duration since_zero) {
    const Time end = Time() + since_zero;
    for (RunJobs(); alarm_time <= end; RunJobs()) {
      now = std::max(now, std::exchange(alarm_time, Time::MAX) + lateness);
      on_expiry_();
    }
    now = std::max(now, end);
  }

  Time Now() override { return now; }
  std::unique_ptr<time_internal::TimeSource> FollowClock(
      std::function<void()> /*on_change*/) override {
    return nullptr;
  }
  std::unique_ptr<Alarm> MakeAlarm(std::function<void()> on_expiry) override {
    on_expiry_ = std::move(on_expiry);
    return std::make_unique<FakeAlarm>(&alarm_time);
  }
  void Post(std::function<void()> job) override {
    if (jobs.size() < capacity) {
      jobs.push_back(std::move(job));
    }
  }
  const void* CurrentCoroutine() override { return coroutine; }
  void YieldCoroutine(Duration /*waited*/) override {
    now += Duration::FromMilliseconds(1);
    ++yields;
  }

  Time now;
  Time alarm_time = Time::MAX;
  Duration lateness;
  std::deque<std::function<void()>> jobs;
  size_t capacity = 1000;  // A fork's Async has this capacity.
  bool is_stalled = false;
  const void* coroutine = nullptr;
  int yields = 0;

 private:
  struct FakeAlarm final : Alarm {
    explicit FakeAlarm(Time* setting) : time(setting) {}
    ~FakeAlarm() override { *time = Time::MAX; }
    void Set(Time when) override { *time = when; }
    void KeepProcessAlive(bool /*keep*/) override {}
    Time* const time;
  };

  void RunJobs() {
    while (!is_stalled && !jobs.empty()) {
      const std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      job();
    }
  }

  std::function<void()> on_expiry_;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TESTING_FAKE_HOST_H_
