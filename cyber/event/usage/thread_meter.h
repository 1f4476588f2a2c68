#ifndef CYBER_EVENT_USAGE_THREAD_METER_H_
#define CYBER_EVENT_USAGE_THREAD_METER_H_

#include <algorithm>
#include <cstdint>
#include <utility>

#include "cyber/event/usage/stretch.h"
#include "cyber/event/usage/thread_source.h"

namespace apollo {
namespace cyber {
namespace event {

// Measures how stretches of one thread's time divide into time on a CPU,
// preempted and blocked.
//
//   StretchStart start;
//   const uint64_t stamp = meter.Begin(task_id, Ticks(), &start);
//   ...
//   uint64_t ticks = Ticks();
//   StretchUsage usage;
//   if (meter.End(start, &ticks, &usage)) ...
//
// Each call is a boundary, and the time between two is an interval. A reading
// of the kernel's counts takes microseconds, so the meter takes one at a
// boundary only while a budget of the thread's time lasts. For the intervals
// that it cannot afford to read, it assumes what recent ones were like. It has
// a reserve for an interval that is unlike those, and always reads after a long
// interval and at the end of a long stretch. The errors of the guesses before a
// stretch end up in it, so the meter also reads at the beginning of a stretch
// whose task last had a long one.
//
// A thread is often preempted during a reading, because that makes the kernel
// look at its time slice. So a boundary lies after its reading, and a call
// moves the caller's ticks on to there.
//
// The meter has a constant initialiser and no destructor, as ThreadWriter has.
// Every method but Start() needs a running meter. Not thread-safe.
class ThreadMeter {
 public:
  bool is_running() const { return source_ != nullptr; }

  // The meter runs from now on, unless or until `source` has no CPU time.
  // `thread` is the kernel's id of the thread. The rate may be rough.
  void Start(ThreadSource* source, WaitNote* note, uint32_t thread,
             double ns_per_tick);

  // Begins a stretch of the coroutine that is running, or else of the thread,
  // and returns its ticks. `task_id` may be 0.
  __attribute__((always_inline)) uint64_t Begin(uint64_t task_id,
                                                uint64_t ticks,
                                                StretchStart* start) {
    return BeginIn(current_, task_id, ticks, start);
  }
  // Returns false if the stretch was not measured throughout, as when it has
  // come to this thread without Resume().
  bool End(const StretchStart& start, uint64_t* ticks, StretchUsage* usage) {
    return EndIn(current_, start, ticks, usage);
  }

  // The same, for a stretch of the thread, whichever coroutines it runs.
  __attribute__((always_inline)) uint64_t BeginRun(uint64_t task_id,
                                                   uint64_t ticks,
                                                   StretchStart* start) {
    return BeginIn(&thread_, task_id, ticks, start);
  }
  bool EndRun(const StretchStart& start, uint64_t* ticks, StretchUsage* usage) {
    return EndIn(&thread_, start, ticks, usage);
  }

  // The fast paths of End(), EndRun() and Peek(). They return false and do
  // nothing unless the stretch is short, and had a CPU throughout. The first
  // two also need that it did not wait for a CPU before.
  __attribute__((always_inline)) bool TryEnd(const StretchStart& start,
                                             uint64_t ticks,
                                             BriefUsage* usage) {
    return start.ready_ns == 0 && TryFinish(current_, start, ticks, 1, usage);
  }
  __attribute__((always_inline)) bool TryEndRun(const StretchStart& start,
                                                uint64_t ticks,
                                                BriefUsage* usage) {
    return start.ready_ns == 0 && TryFinish(&thread_, start, ticks, 1, usage);
  }
  __attribute__((always_inline)) bool TryPeek(const StretchStart& start,
                                              uint64_t ticks,
                                              BriefUsage* usage) {
    return TryFinish(current_, start, ticks, 0, usage);
  }

  // These end a stretch whose usage nobody wants. `account` is that of its
  // start.
  void Drop(uint64_t ticks, uint32_t account) {
    Cross(ticks, Side::kEnd);
    Close(current_, account);
    ready_ns_ = 0;
    Publish();
  }
  void DropRun(uint32_t account) { Close(&thread_, account); }

  // Like Begin(), for a stretch that will never be ended.
  void Mark(uint64_t ticks, StretchStart* start) {
    Describe(*current_, 0, Cross(ticks, Side::kBeginning), start);
    Publish();
  }
  // Like End(), but the stretch goes on.
  bool Peek(const StretchStart& start, uint64_t* ticks, StretchUsage* usage) {
    *ticks = Cross(*ticks, Side::kEnd);
    return Finish(*current_, start, usage);
  }

  // These surround a resumption of the coroutine that owns `account`. Pass the
  // result of the first to the second.
  //
  // While the coroutine has a stretch that is not over, each must be preceded
  // by a boundary: a call of CrossToResume() or of CrossToSuspend().
  UsageAccount* Resume(UsageAccount* account) {
    if (__builtin_expect(account->id == 0, 0)) {
      Open(account);
    }
    return Exchange(account);
  }
  void Suspend(UsageAccount* outer) { Exchange(outer); }
  void CrossToResume(uint64_t ticks) { Cross(ticks, Side::kBeginning); }
  void CrossToSuspend(uint64_t ticks) { Cross(ticks, Side::kEnd); }
  bool is_current(const UsageAccount* account) const {
    return current_ == account;
  }

 private:
  enum class Side : bool { kEnd, kBeginning };

  static constexpr uint32_t kLongTaskSlots = 64;

  // The median of the last three values, so that one odd value is ignored.
  class Typical {
   public:
    void Add(float value);
    float value() const { return median_; }

   private:
    float last_ = 0;
    float second_last_ = 0;
    float median_ = 0;
  };

  // A token bucket, as of the last reading. It is in debt if the thread has yet
  // to run for `debt_ns` before its readings are paid for.
  struct Budget {
    int64_t debt_ns = 0;
  };

  // Intervals that are taken to divide alike.
  struct IntervalClass {
    bool is_off_cpu() const { return preempted.value() + blocked.value() > 0; }

    uint64_t unread_ticks = 0;  // Their sum since the last reading.
    // These are nanoseconds a tick.
    Typical preempted;
    Typical blocked;
  };

  // A gap is an interval from an end to a beginning. A thread mostly sleeps in
  // its gaps and computes in its other intervals, so the two are kept apart.
  struct IntervalKind {
    // A shorter one is taken to be all CPU time.
    uint64_t ignored_ticks = 0;
    // Those that could hold a switch of threads are brief or notable. The
    // preemptions among brief runs must not be taken for a share of each.
    IntervalClass brief;
    IntervalClass notable;
    Typical notable_length;  // It is in ticks.
  };

  // What the kernel said when it was last asked.
  struct Reading {
    int64_t off_cpu_ns = 0;  // The monotonic clock less the CPU clock.
    SchedulerCounts counts;
    int64_t run_queue_ns = 0;
  };

  // ReadOrGuess() moves a notable interval to its own class.
  void Count(uint64_t ticks, IntervalKind* kind) {
    const uint64_t interval = ticks - last_ticks_;
    kind->brief.unread_ticks += interval >= switch_ticks_ ? interval : 0;
    ++boundaries_;
  }

  // Returns whether there may be something to read or to guess. That includes
  // a counter that has gone back.
  bool NeedsAttention(uint64_t ticks, const IntervalKind& kind) const {
    return ticks - read_ticks_ >= spacing_ticks_ ||
           ticks - last_ticks_ >= kind.ignored_ticks;
  }

  // Accounts for the interval that ends now, and returns the boundary's ticks.
  __attribute__((always_inline)) uint64_t Cross(uint64_t ticks, Side side,
                                                bool must_read = false) {
    const bool is_gap = side == Side::kBeginning && last_side_ == Side::kEnd;
    IntervalKind* const kind = is_gap ? &gaps_ : &others_;
    Count(ticks, kind);
    if (__builtin_expect(NeedsAttention(ticks, *kind) || must_read, 0)) {
      ticks = ReadOrGuess(ticks, is_gap, must_read);
    }
    last_ticks_ = ticks;
    last_side_ = side;
    return ticks;
  }

  UsageAccount* Exchange(UsageAccount* account) {
    current_->left_ticks = last_ticks_;
    UsageAccount* const left = std::exchange(current_, account);
    // The thread's own account also runs while a coroutine does.
    if (account != &thread_) {
      account->suspended_ticks += last_ticks_ - account->left_ticks;
      ++account->changes;
    }
    Publish();
    return left;
  }

  void Publish() {
    const bool is_open =
        (thread_.open_stretches | current_->open_stretches) != 0;
    note_->Enter(is_open ? last_ticks_ : 0);
  }

  void Describe(const UsageAccount& account, uint32_t task, uint64_t ticks,
                StretchStart* start) const {
    *start = {ticks,      account.suspended_ticks, account.totals, ready_ns_,
              account.id, account.changes,         task,           cpu_};
  }

  static void Close(UsageAccount* account, uint32_t id) {
    account->open_stretches -= id == account->id;
  }

  uint32_t& LongTaskSlot(uint32_t task) {
    return long_tasks_[task % kLongTaskSlots];
  }

  uint64_t BeginIn(UsageAccount* account, uint64_t task_id, uint64_t ticks,
                   StretchStart* start);
  bool EndIn(UsageAccount* account, const StretchStart& start, uint64_t* ticks,
             StretchUsage* usage);
  bool TryFinish(UsageAccount* account, const StretchStart& start,
                 uint64_t ticks, uint32_t ended_stretches, BriefUsage* usage);
  bool Finish(const UsageAccount& account, const StretchStart& start,
              StretchUsage* usage);

  static uint64_t LengthOf(const UsageAccount& account,
                           const StretchStart& start, uint64_t ticks) {
    return ticks - start.ticks -
           (account.suspended_ticks - start.suspended_ticks);
  }

  uint64_t ReadOrGuess(uint64_t ticks, bool is_gap, bool must_read);
  // Returns the budget that pays for a reading now, or null if none is due.
  Budget* FindPayer(uint64_t ticks, uint64_t interval, bool is_gap,
                    bool must_read);
  void Guess(const IntervalClass& like, uint64_t interval);
  // Returns what has accrued since the last reading, and moves `ticks` on.
  OffCpuTotals Read(bool wants_counts, uint64_t* ticks);
  OffCpuTotals Divide(const Reading& reading) const;
  void Learn(const OffCpuTotals& accrued);
  // Charges a reading that ended at `read_ticks_`, and plans the next.
  void Charge(Budget* payer, int64_t cost_ns, int64_t earned_ns);
  void Book(const OffCpuTotals& change, uint64_t interval_ticks);
  static void Open(UsageAccount* account);
  uint64_t ToTicks(int64_t ns) const;
  int64_t ToNs(uint64_t ticks) const;

  // Every boundary uses this group of members.
  ThreadSource* source_ = nullptr;
  WaitNote* note_ = nullptr;
  // It is the account of the running coroutine, or else `thread_`.
  UsageAccount* current_ = nullptr;
  uint64_t last_ticks_ = 0;
  uint64_t read_ticks_ = 0;
  // The next reading is affordable this long after the last.
  uint64_t spacing_ticks_ = 0;
  uint64_t switch_ticks_ = 0;
  uint64_t long_ticks_ = 0;
  uint64_t shared_ticks_ = 0;
  BriefUsage place_ = {};    // It has `thread_id_` and `cpu_`.
  uint32_t boundaries_ = 0;  // It counts from the last reading.
  // The thread's wait for a CPU since a stretch last ended.
  uint64_t ready_ns_ = 0;
  uint32_t thread_id_ = 0;
  int16_t cpu_ = -1;
  Side last_side_ = Side::kEnd;
  IntervalKind gaps_;
  IntervalKind others_;
  UsageAccount thread_ = {};
  // The tasks that have had a long stretch since they last began with a reading
  // of their own. So each long stretch pays for at most one such reading.
  uint32_t long_tasks_[kLongTaskSlots] = {};

  double ns_per_tick_ = 0;
  double ticks_per_ns_ = 0;
  Reading last_;
  // What has been booked since the last reading.
  OffCpuTotals guessed_ = {};
  Budget budget_;
  // It pays for unusual intervals while the other is spent.
  Budget reserve_;
  uint64_t notable_ticks_ = 0;
};

// The functions below run for every stretch, so they are always inlined.

__attribute__((always_inline)) inline uint64_t ThreadMeter::BeginIn(
    UsageAccount* account, uint64_t task_id, uint64_t ticks,
    StretchStart* start) {
  const auto task = static_cast<uint32_t>(task_id);
  const bool must_read = __builtin_expect(LongTaskSlot(task) == task, 0) &&
                         task != 0 && ticks - read_ticks_ >= shared_ticks_;
  if (must_read) {
    LongTaskSlot(task) = 0;
  }
  ticks = Cross(ticks, Side::kBeginning, must_read);
  Describe(*account, task, ticks, start);
  ++account->open_stretches;
  note_->Enter(ticks);
  return ticks;
}

__attribute__((always_inline)) inline bool ThreadMeter::EndIn(
    UsageAccount* account, const StretchStart& start, uint64_t* ticks,
    StretchUsage* usage) {
  const bool is_long = LengthOf(*account, start, *ticks) >= long_ticks_;
  if (is_long && start.task != 0) {
    LongTaskSlot(start.task) = start.task;
  }
  *ticks = Cross(*ticks, Side::kEnd, is_long);
  Close(account, start.account);
  return Finish(*account, start, usage);
}

__attribute__((always_inline)) inline bool ThreadMeter::TryFinish(
    UsageAccount* account, const StretchStart& start, uint64_t ticks,
    uint32_t ended_stretches, BriefUsage* usage) {
  if (__builtin_expect(start.account != account->id ||
                           start.changes != account->changes ||
                           NeedsAttention(ticks, others_),
                       0)) {
    return false;
  }
  Count(ticks, &others_);
  last_ticks_ = ticks;
  last_side_ = Side::kEnd;
  account->open_stretches -= ended_stretches;
  ready_ns_ = 0;
  Publish();
  // It holds no reading, so it is shorter than `spacing_ticks_`.
  *usage = place_.Lasting(ticks - start.ticks);
  return true;
}

__attribute__((always_inline)) inline bool ThreadMeter::Finish(
    const UsageAccount& account, const StretchStart& start,
    StretchUsage* usage) {
  ready_ns_ = 0;
  Publish();
  const uint64_t length = LengthOf(account, start, last_ticks_);
  // The length is negative if the counter has restarted.
  if (start.account != account.id || static_cast<int64_t>(length) < 0 ||
      !is_running()) {
    return false;
  }
  const OffCpuTotals& now = account.totals;
  *usage = {length,     0,
            0,          start.ready_ns,
            thread_id_, now.major_faults - start.totals.major_faults,
            start.cpu,  cpu_,
            0,          0};
  const int64_t preempted_ns = now.preempted_ns - start.totals.preempted_ns;
  const int64_t off_cpu_ns =
      preempted_ns + (now.blocked_ns - start.totals.blocked_ns);
  if (off_cpu_ns > 0) {
    usage->preempted_ns =
        std::min(std::max<int64_t>(preempted_ns, 0), off_cpu_ns);
    usage->blocked_ns = off_cpu_ns - usage->preempted_ns;
    usage->is_undivided = now.undivided != start.totals.undivided;
    // A wait speaks for the stretch if it is most of its blocked time.
    if (account.wait.after_ticks >= start.ticks &&
        2 * account.wait.blocked_ns > static_cast<int64_t>(usage->blocked_ns)) {
      usage->blocked_on = static_cast<uint16_t>(account.wait.cause);
    }
  }
  return true;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_USAGE_THREAD_METER_H_
