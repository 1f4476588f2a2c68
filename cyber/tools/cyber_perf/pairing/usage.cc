#include "cyber/tools/cyber_perf/pairing/usage.h"

#include <algorithm>

#include "cyber/event/format/compact_usages.h"

namespace apollo::cyber::perf {

namespace {

// Callbacks stand for their run if they leave less of it uncovered than this
// time, or than one in this many parts.
constexpr int64_t kLittleNs = 25'000;
constexpr int64_t kLittleParts = 20;

int64_t AtMost(int64_t limit_ns, uint64_t ns) {
  return std::min(limit_ns, static_cast<int64_t>(ns));
}

}  // namespace

fact::Usage Divide(int64_t length_ns, const event::ThreadUsage& measured) {
  fact::Usage usage;
  int64_t rest_ns = std::max<int64_t>(length_ns, 0);
  usage.cpu_ns = AtMost(rest_ns, measured.cpu_ns);
  rest_ns -= usage.cpu_ns;
  usage.preempted_ns = AtMost(rest_ns, measured.preempted_ns);
  rest_ns -= usage.preempted_ns;
  // No thread sleeps for less than the format's unit: that is rounding.
  (rest_ns < int64_t{event::kUsageUnitNs} ? usage.cpu_ns : usage.blocked_ns) +=
      rest_ns;
  usage.ready_ns = static_cast<int64_t>(measured.ready_ns);
  usage.thread = measured.thread;
  usage.major_faults = measured.major_faults;
  usage.first_cpu = measured.first_cpu;
  usage.last_cpu = measured.last_cpu;
  usage.blocked_on = static_cast<event::BlockedOn>(measured.blocked_on);
  usage.is_undivided = measured.is_undivided && usage.blocked_ns > 0;
  return usage;
}

fact::WorkUsage DivideWork(TimeSpan work, const RecordedUsage& measured) {
  if (!measured.handover) {
    return {Divide(work.length_ns(), measured.usage)};
  }
  const event::Handover& handover = *measured.handover;
  TimeSpan wait;
  wait.end_ns = work.end_ns - AtMost(work.length_ns(), handover.taken_ns);
  wait.begin_ns =
      wait.end_ns - AtMost(wait.end_ns - work.begin_ns, handover.waited_ns);
  return {Divide(work.end_ns - wait.end_ns, measured.usage),
          {{Divide(wait.begin_ns - work.begin_ns, handover.earlier), wait}}};
}

void CallbacksOfRun::Add(TimeSpan callback, const fact::Usage& usage) {
  if (extent_.empty()) {
    extent_ = callback;
    sum_ = usage;
    return;
  }
  if (callback.empty() || callback.begin_ns < extent_.end_ns) {
    return;
  }
  extent_.Cover(callback);
  if (usage.blocked_ns > sum_.blocked_ns) {
    sum_.blocked_on = usage.blocked_on;
  }
  sum_.cpu_ns += usage.cpu_ns;
  sum_.preempted_ns += usage.preempted_ns;
  sum_.blocked_ns += usage.blocked_ns;
  sum_.thread = usage.thread;
  sum_.major_faults += usage.major_faults;
  sum_.last_cpu = usage.last_cpu;
  sum_.is_undivided |= usage.is_undivided;
}

std::optional<fact::Usage> CallbacksOfRun::UsageOf(TimeSpan run) const {
  if (extent_.empty() || !run.Contains(extent_.begin_ns) ||
      !run.Contains(extent_.end_ns)) {
    return std::nullopt;
  }
  const int64_t uncovered_ns =
      run.length_ns() - sum_.cpu_ns - sum_.preempted_ns - sum_.blocked_ns;
  if (uncovered_ns >= std::max(kLittleNs, run.length_ns() / kLittleParts)) {
    return std::nullopt;
  }
  fact::Usage usage = sum_;
  usage.cpu_ns += uncovered_ns;
  return usage;
}

}  // namespace apollo::cyber::perf
