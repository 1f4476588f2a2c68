#include "cyber/event/usage/thread_meter.h"

#include <atomic>
#include <initializer_list>
#include <utility>

namespace apollo {
namespace cyber {
namespace event {

namespace {

// A thread hardly leaves its CPU and comes back in less than this.
constexpr int64_t kSwitchNs = 3000;
// Boundaries this close to a reading share it.
constexpr int64_t kSharedNs = 10000;
// A reading is due after this long, whatever the budget says. It is less than
// 1 ms, from which on a stretch is promised to be accurate.
constexpr int64_t kLongNs = 900000;
// Measuring may take one part in this many of the thread's time, and
// saves up the share of this much time.
constexpr int64_t kBudgetDivisor = 250;
constexpr int64_t kSavedNs = 10000000;
// The same for the reserve.
constexpr int64_t kReserveDivisor = 1000;
constexpr int64_t kReservedNs = 200000000;
// A wrong guess about an interval of this length would matter.
constexpr int64_t kNotableNs = 25000;
// Most of the reserve is kept for intervals that are this much longer than
// usual, so that many small surprises do not leave a large one unread.
constexpr int64_t kGraveNs = 100000;
constexpr int64_t kKeptForGraveNs = kReservedNs * 3 / 4;
// These cannot be timed without costing more. A guess mostly follows a sleep,
// and so finds the caches cold.
constexpr int64_t kBoundaryNs = 4;
constexpr uint32_t kBoundariesPerGuess = 20;
// A reading that takes longer than this was interrupted.
constexpr int64_t kMaxReadingNs = 25000;
constexpr int kMaxTries = 3;
// Less time off a CPU than this may be the noise of reading two clocks. It is
// left until more has accrued.
constexpr int64_t kNoiseNs = 3000;
// A wait for a CPU is no longer "just before" a stretch once the thread has
// done something else for this long.
constexpr int64_t kRecentNs = 100000;

// The id is never 0. It orders nothing.
uint32_t NewAccountId() {
  static std::atomic<uint32_t> count{0};
  return count.fetch_add(2, std::memory_order_relaxed) + 1;
}

int64_t Clamp(int64_t value, int64_t low, int64_t high) {
  return std::min(std::max(value, low), high);
}

void Add(const OffCpuTotals& change, OffCpuTotals* totals) {
  totals->preempted_ns += change.preempted_ns;
  totals->blocked_ns += change.blocked_ns;
  totals->major_faults += change.major_faults;
  totals->undivided += change.undivided;
}

// A new thread has not been switched yet, and some sandboxes always say so.
bool HasSwitches(const SchedulerCounts& counts) {
  return counts.voluntary_switches + counts.forced_switches > 0;
}

}  // namespace

void ThreadMeter::Typical::Add(float value) {
  median_ = std::max(std::min(last_, second_last_),
                     std::min(std::max(last_, second_last_), value));
  second_last_ = std::exchange(last_, value);
}

void ThreadMeter::Start(ThreadSource* source, WaitNote* note, uint32_t thread,
                        double ns_per_tick) {
  *this = ThreadMeter();
  const int64_t cpu_ns = source->CpuNs();
  if (cpu_ns < 0) {
    return;
  }
  source_ = source;
  note_ = note;
  thread_id_ = thread;
  ns_per_tick_ = ns_per_tick;
  ticks_per_ns_ = 1 / ns_per_tick;
  long_ticks_ = ToTicks(kLongNs);
  shared_ticks_ = ToTicks(kSharedNs);
  switch_ticks_ = ToTicks(kSwitchNs);
  notable_ticks_ = ToTicks(kNotableNs);
  gaps_.ignored_ticks = others_.ignored_ticks = notable_ticks_;
  current_ = &thread_;
  Open(current_);
  Read(true, &read_ticks_);
  last_ticks_ = read_ticks_;
  budget_.debt_ns = -kSavedNs;
  reserve_.debt_ns = -kReservedNs;
  spacing_ticks_ = shared_ticks_;
  // A thread that has hardly run was probably made for the work at hand.
  if (cpu_ns < kLongNs) {
    ready_ns_ = std::max<int64_t>(last_.run_queue_ns, 0);
  }
}

void ThreadMeter::Open(UsageAccount* account) {
  *account = {};
  account->id = NewAccountId();
}

ThreadMeter::Budget* ThreadMeter::FindPayer(uint64_t ticks, uint64_t interval,
                                            bool is_gap, bool must_read) {
  const uint64_t unread = ticks - read_ticks_;
  if (unread >= long_ticks_ || (must_read && unread >= shared_ticks_)) {
    return &budget_;
  }
  // A reading books the errors of all guesses before it to its own interval. In
  // a run that is shorter than the gaps, they would drown the truth.
  if (unread >= spacing_ticks_ &&
      (is_gap ||
       interval >= gaps_.brief.unread_ticks + gaps_.notable.unread_ticks)) {
    return &budget_;
  }
  const auto usual = static_cast<uint64_t>(
      static_cast<int64_t>((is_gap ? gaps_ : others_).notable_length.value()));
  const uint64_t most_usual = usual + usual / 8;
  if (interval < most_usual + notable_ticks_) {
    return nullptr;
  }
  const int64_t kept_ns =
      interval < most_usual + ToTicks(kGraveNs) ? kKeptForGraveNs : 0;
  return reserve_.debt_ns + kept_ns <= ToNs(unread) ? &reserve_ : nullptr;
}

void ThreadMeter::Guess(const IntervalClass& like, uint64_t interval) {
  const auto length = static_cast<float>(static_cast<int64_t>(interval));
  OffCpuTotals guess = {static_cast<int64_t>(length * like.preempted.value()),
                        static_cast<int64_t>(length * like.blocked.value()), 0,
                        0};
  guess.undivided = guess.blocked_ns > 0 && last_.run_queue_ns < 0;
  Add(guess, &guessed_);
  Book(guess, interval);
}

uint64_t ThreadMeter::ReadOrGuess(uint64_t ticks, bool is_gap, bool must_read) {
  const uint64_t interval = ticks > last_ticks_ ? ticks - last_ticks_ : 0;
  IntervalKind& kind = is_gap ? gaps_ : others_;
  const bool is_notable = interval >= notable_ticks_;
  if (is_notable) {
    kind.brief.unread_ticks -= interval;
    kind.notable.unread_ticks += interval;
  }
  Budget* const payer = FindPayer(ticks, interval, is_gap, must_read);
  if (is_notable && interval < long_ticks_) {
    kind.notable_length.Add(static_cast<float>(static_cast<int64_t>(interval)));
  }
  if (payer == nullptr) {
    if (interval >= kind.ignored_ticks) {
      Guess(is_notable ? kind.notable : kind.brief, interval);
      boundaries_ += kBoundariesPerGuess;
    }
    return ticks;
  }

  // A major fault need not take the thread off its CPU, so only the counts can
  // show it. A long interval pays for them.
  uint64_t end_ticks = ticks;
  const OffCpuTotals accrued = Read(interval >= long_ticks_, &end_ticks);
  // A long interval is never guessed, and says nothing about short ones.
  if (interval < long_ticks_ && end_ticks - ticks < ToTicks(kMaxReadingNs)) {
    Learn(accrued);
  }
  OffCpuTotals change = accrued;
  change.preempted_ns -= guessed_.preempted_ns;
  change.blocked_ns -= guessed_.blocked_ns;
  Book(change, interval + (end_ticks - ticks));
  const BlockedOn cause = note_->CauseIn(last_ticks_);
  if (cause != BlockedOn::UNKNOWN) {
    thread_.wait = current_->wait = {last_ticks_, change.blocked_ns, cause};
  }
  guessed_ = {};
  for (IntervalKind* each : {&gaps_, &others_}) {
    each->brief.unread_ticks = each->notable.unread_ticks = 0;
    // What was usual is forgotten unless it keeps coming.
    if (ticks - read_ticks_ >= long_ticks_ / 2) {
      each->notable_length.Add(0);
    }
  }
  // Preempted time earns nothing, because a CPU is scarce then.
  const int64_t earned_ns = std::max<int64_t>(
      ToNs(end_ticks - read_ticks_) - accrued.preempted_ns, 0);
  read_ticks_ = end_ticks;
  Charge(payer, std::min(ToNs(end_ticks - ticks), kMaxReadingNs), earned_ns);
  return end_ticks;
}

OffCpuTotals ThreadMeter::Read(bool wants_counts, uint64_t* ticks) {
  Reading reading = last_;
  bool has_counts = false;
  for (int i = 0; i < kMaxTries; ++i) {
    // The CPU clock stands still while the thread is preempted on its way back
    // from this call, so it still agrees with the clocks that are read next.
    const int64_t cpu_ns = source_->CpuNs();
    if (cpu_ns < 0) {
      source_ = nullptr;
      return {};
    }
    const uint64_t begin_ticks = source_->Ticks();
    reading.off_cpu_ns = source_->MonotonicNs() - cpu_ns;
    has_counts =
        wants_counts || reading.off_cpu_ns - last_.off_cpu_ns >= kNoiseNs;
    if (has_counts) {
      reading.counts = source_->Counts();
      if (!HasSwitches(reading.counts) ||
          reading.counts.voluntary_switches !=
              last_.counts.voluntary_switches ||
          reading.counts.forced_switches != last_.counts.forced_switches) {
        reading.run_queue_ns = source_->RunQueueNs();
      }
    }
    cpu_ = static_cast<int16_t>(source_->Cpu());
    *ticks = source_->Ticks();
    if (*ticks - begin_ticks < ToTicks(kMaxReadingNs)) {
      break;
    }
  }
  place_ = BriefUsage::At(thread_id_, cpu_);
  if (!has_counts) {
    // NTP may slow the monotonic clock, and that must not hide a later wait.
    last_.off_cpu_ns = std::min(last_.off_cpu_ns, reading.off_cpu_ns);
    return {};
  }
  const OffCpuTotals accrued = Divide(reading);
  last_ = reading;
  return accrued;
}

OffCpuTotals ThreadMeter::Divide(const Reading& reading) const {
  OffCpuTotals accrued = {};
  accrued.major_faults = static_cast<uint32_t>(std::max<int64_t>(
      reading.counts.major_faults - last_.counts.major_faults, 0));
  const int64_t off_cpu_ns = reading.off_cpu_ns - last_.off_cpu_ns;
  if (off_cpu_ns < kNoiseNs) {
    return accrued;
  }
  const bool has_run_queue =
      reading.run_queue_ns >= 0 && last_.run_queue_ns >= 0;
  if (reading.counts.voluntary_switches == last_.counts.voluntary_switches &&
      HasSwitches(reading.counts)) {
    // It never asked to wait. This also covers time that the kernel books to
    // a hypervisor or to interrupts.
    accrued.preempted_ns = off_cpu_ns;
  } else if (has_run_queue) {
    accrued.preempted_ns =
        Clamp(reading.run_queue_ns - last_.run_queue_ns, 0, off_cpu_ns);
  } else {
    // Even with no forced switch, it may have waited for a CPU after waking.
    accrued.undivided = 1;
  }
  accrued.blocked_ns = off_cpu_ns - accrued.preempted_ns;
  return accrued;
}

// The time off a CPU is taken to lie first in the likeliest class, and so on.
void ThreadMeter::Learn(const OffCpuTotals& accrued) {
  const int64_t off_cpu_ns = accrued.preempted_ns + accrued.blocked_ns;
  int64_t left_ns = off_cpu_ns;
  for (IntervalClass* like :
       {&gaps_.notable, &others_.notable, &gaps_.brief, &others_.brief}) {
    const auto ticks = static_cast<int64_t>(like->unread_ticks);
    if (ticks <= 0) {
      continue;
    }
    const int64_t taken_ns = std::min(left_ns, ToNs(ticks));
    left_ns -= taken_ns;
    const float scale = taken_ns == 0 ? 0
                                      : static_cast<float>(taken_ns) /
                                            static_cast<float>(off_cpu_ns) /
                                            static_cast<float>(ticks);
    like->preempted.Add(scale * static_cast<float>(accrued.preempted_ns));
    like->blocked.Add(scale * static_cast<float>(accrued.blocked_ns));
  }
}

void ThreadMeter::Charge(Budget* payer, int64_t cost_ns, int64_t earned_ns) {
  budget_.debt_ns = std::max(budget_.debt_ns - earned_ns, -kSavedNs) +
                    boundaries_ * kBoundaryNs * kBudgetDivisor;
  reserve_.debt_ns = std::max(reserve_.debt_ns - earned_ns, -kReservedNs);
  boundaries_ = 0;
  payer->debt_ns +=
      cost_ns * (payer == &budget_ ? kBudgetDivisor : kReserveDivisor);
  // A reading is due by then in any case, so a larger debt is never paid.
  budget_.debt_ns = std::min(budget_.debt_ns, kLongNs);

  spacing_ticks_ = ToTicks(std::max(budget_.debt_ns, kSharedNs));
  for (IntervalKind* kind : {&gaps_, &others_}) {
    const bool guesses =
        budget_.debt_ns > kSharedNs && kind->brief.is_off_cpu();
    kind->ignored_ticks = guesses ? switch_ticks_ : notable_ticks_;
  }
}

void ThreadMeter::Book(const OffCpuTotals& change, uint64_t interval_ticks) {
  Add(change, &thread_.totals);
  ++thread_.changes;
  if (current_ != &thread_) {
    Add(change, &current_->totals);
    ++current_->changes;
  }
  const int64_t interval_ns = ToNs(interval_ticks);
  const int64_t waited_ns = Clamp(change.preempted_ns, 0, interval_ns);
  ready_ns_ = (interval_ns - waited_ns < kRecentNs ? ready_ns_ : 0) + waited_ns;
}

uint64_t ThreadMeter::ToTicks(int64_t ns) const {
  return static_cast<int64_t>(static_cast<double>(ns) * ticks_per_ns_);
}

int64_t ThreadMeter::ToNs(uint64_t ticks) const {
  return std::max<int64_t>(
      static_cast<int64_t>(static_cast<double>(static_cast<int64_t>(ticks)) *
                           ns_per_tick_),
      0);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
