#include "cyber/timer/timer_queue.h"

#include <algorithm>

namespace apollo {
namespace cyber {
namespace timer_internal {

namespace {

using time_internal::Reading;

// A timer that is catching up leaves this long between the starts of its calls,
// or half its period if that is less.
constexpr Duration kCatchUpSpacing = Duration::FromMilliseconds(2);

Time NextCall(const TimerTask& task, const Reading& reading) {
  const time_internal::Schedule& schedule = task.schedule;
  if (reading.mocked || task.plan.missed_ticks != MissedTickPolicy::kCatchUp) {
    return schedule.deadline();
  }
  return std::max(schedule.deadline(),
                  schedule.cycle_start() +
                      std::min(kCatchUpSpacing, schedule.period() / 2));
}

bool HasDue(const TimerBucket& bucket, Time now) {
  return !bucket.empty() && bucket.LeastKey() <= now.ToNanosecond();
}

}  // namespace

Reading TimerQueue::ReadingFor(const TimerTask& task, Time now) {
  return task.plan.follow_clock ? ReadClock() : Reading{now, false, {}};
}

void TimerQueue::Add(TimerTask* task, const Reading& reading) {
  task->schedule.FollowJumps(reading);
  (task->plan.follow_clock ? on_clock_ : on_monotonic_)
      .Add(task, NextCall(*task, reading).ToNanosecond());
}

void TimerQueue::Remove(TimerTask* task) {
  if (task->bucket != nullptr) {
    task->bucket->Remove(task);
  }
}

std::vector<TimerTask*> TimerQueue::Drain() {
  std::vector<TimerTask*> tasks;
  for (TimerBucket* bucket : {&on_monotonic_, &on_clock_, &ready_}) {
    for (const TimerBucket::Entry& entry : bucket->Drain()) {
      tasks.push_back(entry.task);
    }
  }
  return tasks;
}

void TimerQueue::Collect(Time now) {
  while (HasDue(on_monotonic_, now)) {
    TimerTask* const task = on_monotonic_.Pop();
    MakeReady(task, task->schedule.deadline());
  }
  if (on_clock_.empty()) {
    return;
  }
  const Reading reading = ReadClock();
  while (HasDue(on_clock_, reading.now)) {
    TimerTask* const task = on_clock_.Pop();
    MakeReady(task, reading.mocked ? now : task->schedule.deadline());
  }
}

Time TimerQueue::NextDeadline() const {
  const Time next(on_monotonic_.LeastKey());
  return clock_reading_.mocked ? next
                               : std::min(next, Time(on_clock_.LeastKey()));
}

Time TimerQueue::ExpectedDeadline(Time now) const {
  if (ready_.empty()) {
    return Time::MAX;
  }
  const TimerTask& task = *ready_.entries().front().task;
  const Time next = task.due_since + task.plan.period;
  const bool is_known =
      !task.plan.oneshot && !(task.plan.follow_clock && clock_reading_.mocked);
  return is_known && next > now ? next : Time::MAX;
}

TimerTask* TimerQueue::Take(Time now) {
  while (!ready_.empty()) {
    TimerTask* const task = ready_.Pop();
    const Reading reading = ReadingFor(*task, now);
    task->schedule.FollowJumps(reading);
    if (reading.now >= task->schedule.deadline()) {
      task->schedule.BeginCycle(reading);
      return task;
    }
    Add(task, reading);  // The clock has gone back since it became ready.
  }
  return nullptr;
}

Reading TimerQueue::ReadClock() {
  const Reading last = std::exchange(clock_reading_, clock_->Read());
  if (clock_reading_.jumps.rewinds != last.jumps.rewinds ||
      clock_reading_.jumps.mode_changes != last.jumps.mode_changes) {
    for (const TimerBucket::Entry& entry : on_clock_.Drain()) {
      Add(entry.task, clock_reading_);
    }
  }
  return clock_reading_;
}

void TimerQueue::MakeReady(TimerTask* task, Time due_since) {
  task->due_since = due_since;
  ready_.Add(task, next_ready_order_++);
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
