#include "cyber/timer/timer_manager.h"

#include <algorithm>
#include <exception>
#include <system_error>
#include <utility>

#include "cyber/event/perf_flow.h"
#include "cyber/state.h"
#include "cyber/time/report_to_stderr.h"
#include "cyber/timer/async_probe.h"
#include "cyber/timer/post_or_else.h"
#include "cyber/timer/timer_trace.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

namespace {

// A runner returns after this long, so that Async's other work gets a turn.
constexpr Duration kRunnerSlice = Duration::FromMilliseconds(1);

// A fork's Async can miss a wake-up and leave a job queued until the next job
// arrives. So if a runner has not begun after this long, another is posted.
constexpr Duration kFirstRepostDelay = Duration::FromMilliseconds(10);
constexpr int kMaxRepostDoublings = 12;

// After Async has dropped a runner, the next is posted this much later.
constexpr Duration kFirstRetryDelay = Duration::FromMicroseconds(500);
constexpr int kMaxRetryDoublings = 5;

// Returns `first` doubled `*doublings` times, and then increments `*doublings`
// up to `max_doublings`.
Duration BackOff(Duration first, int max_doublings, int* doublings) {
  const Duration wait = first * (1 << *doublings);
  *doublings = std::min(*doublings + 1, max_doublings);
  return wait;
}

// Runs and traces the callback. Returns a message if it threw, and otherwise
// "".
std::string Invoke(const std::function<void()>& callback,
                   const TimerTask::Plan& plan, Time due_since) {
  try {
    const TracedCall traced(plan, due_since);
    // A runner has the causes of whoever posted it, and calls many timers.
    const event::WorkScope fresh_work(plan.trace_id);
    callback();
    return "";
  } catch (const std::exception& exception) {
    return Describe(plan) + " threw: " + exception.what();
  } catch (...) {
    return Describe(plan) + " threw something that is not a std::exception";
  }
}

// Returns whether `task` is `caller`, or its call waits in Stop() for the call
// of `caller`, directly or through other timers.
bool WaitsFor(const TimerTask* task, const TimerTask* caller) {
  while (task != nullptr && task != caller) {
    task = task->call.awaits;
  }
  return task != nullptr;
}

}  // namespace

void TimerManager::Start(TimerTask* task, const TimerTask::Plan& plan,
                         std::function<void()> callback) {
  Lock lock(mutex_);
  // A callback that restarts its own timer must not undo a Stop() from outside.
  const bool stopped_by_another =
      task->call.stopped_from_outside && task->call.context == CurrentContext();
  if (IsStartedInThisProcess(*task) || stopped_by_another ||
      !EnsureAlarm(&lock)) {
    return;
  }
  if (plan.follow_clock && !queue_.has_clock()) {
    queue_.set_clock(host_->FollowClock([this] { OnClockChange(); }));
  }
  task->started = true;
  task->generation = generation_;
  task->call.stopped_from_outside = false;
  task->plan = plan;
  task->callback.swap(callback);
  const time_internal::Reading reading = queue_.ReadingFor(*task, host_->Now());
  task->schedule.Restart(plan.period, plan.missed_ticks, reading);
  // A running task is queued when its call ends, so that calls never overlap.
  if (!task->IsRunning()) {
    queue_.Add(task, reading);
    MoveAlarmEarlierIfNeeded();
    KeepProcessAliveIfNeeded();
  }
}

void TimerManager::Cancel(TimerTask* task) {
  std::function<void()> callback;  // It is destroyed after unlocking.
  Lock lock(mutex_);
  callback = MarkStopped(task);
}

void TimerManager::Stop(TimerTask* task) {
  std::function<void()> callback;  // It is destroyed after unlocking.
  std::shared_ptr<TimerTask> keep_alive;
  Lock lock(mutex_);
  callback = MarkStopped(task);
  if (task->IsRunning()) {
    // The callback may delete its Timer.
    keep_alive = task->shared_from_this();
    AwaitCall(task, &lock);
  }
}

bool TimerManager::IsStarted(const TimerTask& task) const {
  Lock lock(mutex_);
  return IsStartedInThisProcess(task);
}

TimerStats TimerManager::Stats(const TimerTask& task) const {
  Lock lock(mutex_);
  TimerStats stats;
  static_cast<TickStats&>(stats) = task.schedule.stats();
  stats.exceptions = task.exceptions;
  stats.dropped_dispatches = task.dropped_dispatches;
  return stats;
}

bool TimerManager::WaitForDueCallbacks(Duration timeout) {
  const Time began = host_->Now();
  Lock lock(mutex_);
  for (Time now = began; HasDueCallbacks(); now = host_->Now()) {
    if (now >= began + timeout || alarm_ == nullptr) {
      return false;
    }
    WaitBriefly(
        began,
        std::min(began + timeout, now + time_internal::kShutdownPollInterval),
        &lock);
  }
  return true;
}

void TimerManager::Open() {
  Lock lock(mutex_);
  EnsureAlarm(&lock);
}

void TimerManager::Shutdown() {
  std::unique_ptr<Alarm> alarm;  // This joins its thread outside the lock.
  Lock lock(mutex_);
  alarm = std::move(alarm_);
  has_shut_down_ = true;
}

uint64_t TimerManager::alarm_count() const {
  Lock lock(mutex_);
  return alarm_count_;
}

void TimerManager::AfterForkInChild() {
  if (alarm_ != nullptr) {
    parents_alarm_ = alarm_.release();
  }
  // A new generation makes every inherited timer count as stopped. Callbacks
  // are kept until the next start or stop, because their destructors must not
  // run in a fork handler.
  ++generation_;
  queue_.Drain();
  for (const auto& task : running_) {
    task->started = false;
    task->call = {};
    // If a callback itself called fork(), this keeps it from repeating.
    task->call.stopped = true;
  }
  mutex_.unlock();
}

bool TimerManager::EnsureAlarm(Lock* lock) {
  if (alarm_ != nullptr) {
    return true;
  }
  try {
    alarm_ = host_->MakeAlarm([this] { OnAlarm(); });
  } catch (const std::system_error& error) {
    LogThrottled(std::string("Timers cannot start: ") + error.what(),
                 &other_reports_, lock);
    return false;
  }
  alarm_time_ = Time::MAX;
  next_post_ = Time();
  MoveAlarmEarlierIfNeeded();
  KeepProcessAliveIfNeeded();
  return true;
}

void TimerManager::OnAlarm() {
  Lock lock(mutex_);
  ++alarm_count_;
  const Time now = host_->Now();
  if (alarm_time_ <= now) {
    alarm_time_ = Time::MAX;
  }
  queue_.Collect(now);
  if (stall_watch_.Look(now, queue_)) {
    WarnOfStall(now, &lock);
  }
  Dispatch(now, &lock);
}

void TimerManager::OnClockChange() {
  Lock lock(mutex_);
  queue_.Collect(host_->Now());
  MoveAlarmEarlierIfNeeded();
}

void TimerManager::OnRunnerBegun() {
  Lock lock(mutex_);
  next_post_ = Time();
  repost_doublings_ = 0;
  retry_doublings_ = 0;
  Time now = host_->Now();
  const Time slice_end = now + kRunnerSlice;
  while (alarm_ != nullptr && now < slice_end) {
    TimerTask* const task = queue_.Take(now);
    if (task == nullptr) {
      break;
    }
    now = Call(task, now, &lock);
    queue_.Collect(now);
  }
  Dispatch(now, &lock);
}

void TimerManager::OnRunnerDropped() {
  Lock lock(mutex_);
  next_post_ = host_->Now() +
               BackOff(kFirstRetryDelay, kMaxRetryDoublings, &retry_doublings_);
  repost_doublings_ = 0;
  for (const TimerBucket::Entry& entry : queue_.ready().entries()) {
    ++entry.task->dropped_dispatches;
  }
  MoveAlarmEarlierIfNeeded();
  if (alarm_ != nullptr && !queue_.ready().empty()) {
    LogThrottled(
        "Async is full or has shut down, and dropped the dispatch of " +
            std::to_string(queue_.ready().entries().size()) +
            " due timers; they will be offered again",
        &drop_reports_, &lock);
  }
}

bool TimerManager::ReserveRunnerPost(Time now) {
  if (alarm_ == nullptr || queue_.ready().empty() || now < next_post_) {
    return false;
  }
  next_post_ =
      now + BackOff(kFirstRepostDelay, kMaxRepostDoublings, &repost_doublings_);
  return true;
}

void TimerManager::PostRunner() {
  PostOrElse(
      host_, [this] { OnRunnerBegun(); }, [this] { OnRunnerDropped(); });
}

void TimerManager::Dispatch(Time now, Lock* lock) {
  // Moving the alarm earlier wakes its thread, so it is set beforehand for the
  // call after the one that is ready.
  const Time expected = queue_.ExpectedDeadline(now);
  // Posting comes first because setting the alarm can take microseconds.
  if (ReserveRunnerPost(now)) {
    lock->unlock();
    PostRunner();
    lock->lock();
  }
  SetAlarm(std::min(NextAlarmTime(), expected));
}

Time TimerManager::NextAlarmTime() const {
  const Time deadline = queue_.NextDeadline();
  return queue_.ready().empty()
             ? deadline
             : std::min({deadline, next_post_, stall_watch_.next_look()});
}

void TimerManager::SetAlarm(Time when) {
  if (alarm_ != nullptr && when != alarm_time_) {
    alarm_time_ = when;
    alarm_->Set(when);
  }
}

// Never moves the alarm later, because one needless expiry costs less than a
// system call in every Start() and Stop().
void TimerManager::MoveAlarmEarlierIfNeeded() {
  SetAlarm(std::min(alarm_time_, NextAlarmTime()));
}

// During a call, the thread that runs it keeps the process alive.
void TimerManager::KeepProcessAliveIfNeeded() {
  if (alarm_ != nullptr) {
    alarm_->KeepProcessAlive(!queue_.empty());
  }
}

void TimerManager::WarnOfStall(Time now, Lock* lock) {
  // OnRunnerDropped() has reported an Async that is full or has shut down.
  const bool is_explained = retry_doublings_ > 0 && running_.empty();
  if (!is_explained) {
    Log(time_internal::LogWarning, DescribeStall(now, queue_, running_), lock);
  }
}

Time TimerManager::Call(TimerTask* task, Time now, Lock* lock) {
  running_.push_back(task->shared_from_this());
  task->call = {};
  task->call.context = CurrentContext();
  task->call.in_coroutine = host_->CurrentCoroutine() != nullptr;
  task->call.began = now;
  task->call.thread_id = ThisThreadId();
  task->call.callback_type = &task->callback.target_type();
  const TimerTask::Plan plan = task->plan;
  const Time due_since = task->due_since;
  std::function<void()> callback;
  callback.swap(task->callback);
  const bool post_another_runner = ReserveRunnerPost(now);
  MoveAlarmEarlierIfNeeded();

  lock->unlock();
  if (post_another_runner) {
    PostRunner();
  }
  std::string failure = Invoke(callback, plan, due_since);
  lock->lock();

  if (!failure.empty()) {
    ++task->exceptions;
    LogThrottled(std::move(failure), &exception_reports_, lock);
  }
  const bool repeats = !plan.oneshot && !task->call.stopped;
  if (repeats) {
    task->callback.swap(callback);
  } else {
    // The callback is destroyed before the call counts as ended, so that its
    // captures are released when Stop() returns.
    lock->unlock();
    callback = nullptr;
    lock->lock();
  }
  now = host_->Now();
  // The task has a callback again if it repeats or was restarted during the
  // call.
  if (task->started && task->callback && task->bucket == nullptr) {
    const time_internal::Reading reading = queue_.ReadingFor(*task, now);
    queue_.Add(task, reading);
    if (repeats) {
      task->schedule.EndCycle(reading);
    }
  }
  EndCall(task);
  return now;
}

void TimerManager::EndCall(TimerTask* task) {
  task->call = {};
  ++task->calls_ended;
  for (const auto& other : running_) {
    if (other->call.awaits == task) {
      other->call.awaits = nullptr;
    }
  }
  running_.erase(
      std::find_if(running_.begin(), running_.end(),
                   [task](const auto& other) { return other.get() == task; }));
  KeepProcessAliveIfNeeded();
  call_ended_.NotifyAll();
}

void TimerManager::LogThrottled(std::string message,
                                time_internal::LogThrottle* throttle,
                                Lock* lock) {
  if (throttle->Admit(host_->Now(), &message)) {
    Log(time_internal::LogError, message, lock);
  }
}

void TimerManager::Log(void (*log)(const std::string&),
                       const std::string& message, Lock* lock) const {
  // A fork of Cyber RT shuts the timers down, then deletes its logger, and only
  // then makes IsShutdown() true. So `log` would find out too late.
  const bool may_log = !has_shut_down_;
  lock->unlock();
  if (may_log) {
    log(message);
  } else {
    time_internal::ReportToStderr(time_internal::kTimePrefix, message);
  }
  lock->lock();
}

std::function<void()> TimerManager::MarkStopped(TimerTask* task) {
  task->started = false;
  TimerQueue::Remove(task);
  KeepProcessAliveIfNeeded();
  if (task->IsRunning()) {
    task->call.stopped = true;
    task->call.stopped_from_outside |= task->call.context != CurrentContext();
  }
  return std::exchange(task->callback, nullptr);
}

// Identifies the calling coroutine, or else the calling thread. A coroutine
// keeps its identity when it resumes on another thread.
const void* TimerManager::CurrentContext() const {
  static thread_local const char this_thread = 0;
  const void* const coroutine = host_->CurrentCoroutine();
  return coroutine != nullptr ? coroutine : &this_thread;
}

// Returns the task whose callback the caller is in, or null.
TimerTask* TimerManager::CurrentTask() const {
  const void* const context = CurrentContext();
  for (const auto& task : running_) {
    if (task->call.context == context) {
      return task.get();
    }
  }
  return nullptr;
}

// Waits for the running call of `task`, unless that call can never end.
void TimerManager::AwaitCall(TimerTask* task, Lock* lock) {
  TimerTask* const caller = CurrentTask();
  if (caller != nullptr) {
    if (WaitsFor(task, caller)) {
      return;
    }
    caller->call.awaits = task;
  }
  const uint64_t calls_ended = task->calls_ended;
  const bool in_coroutine = task->call.in_coroutine;
  const Time began = host_->Now();
  AsyncProbe async(host_, began);
  while (task->calls_ended == calls_ended) {
    const Time now = host_->Now();
    const bool process_has_shut_down = GetState() == STATE_SHUTDOWN;
    const bool shutdown_has_begun = process_has_shut_down || alarm_ == nullptr;
    // After Async has shut down, the call may never be resumed.
    if ((shutdown_has_begun && async.IsDroppingJobs()) ||
        (in_coroutine && process_has_shut_down)) {
      break;
    }
    if (in_coroutine && async.SeemsShutDown(now)) {
      LogThrottled(Describe(task->plan) +
                       " is stopped in mid-call: Async seems to have shut down",
                   &other_reports_, lock);
      break;
    }
    WaitBriefly(began, now + AsyncProbe::kInterval, lock);
    if (task->calls_ended == calls_ended) {
      lock->unlock();
      async.Poll(host_->Now());
      lock->lock();
    }
  }
  if (caller != nullptr) {
    caller->call.awaits = nullptr;
  }
}

// Releases the lock until a call ends or `until` comes. It may return sooner.
// `began` is when the caller's whole wait began.
void TimerManager::WaitBriefly(Time began, Time until, Lock* lock) {
  if (host_->CurrentCoroutine() != nullptr) {
    lock->unlock();
    host_->YieldCoroutine(host_->Now() - began);
    lock->lock();
    return;
  }
  const uint32_t seen = call_ended_.notifications();
  lock->unlock();
  call_ended_.SleepUntil(seen, until.ToTimespec());
  lock->lock();
}

bool TimerManager::HasDueCallbacks() const {
  const TimerTask* const caller = CurrentTask();
  const auto& ready = queue_.ready().entries();
  return std::any_of(running_.begin(), running_.end(),
                     [caller](const auto& task) {
                       return task->plan.follow_clock && task->IsRunning() &&
                              task.get() != caller;
                     }) ||
         std::any_of(ready.begin(), ready.end(), [](const auto& entry) {
           return entry.task->plan.follow_clock;
         });
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
