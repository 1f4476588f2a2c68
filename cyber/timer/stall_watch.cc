#include "cyber/timer/stall_watch.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <typeinfo>
#include <utility>

#include "cyber/timer/timer_trace.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

namespace {

constexpr Duration kLookInterval = Duration::FromMilliseconds(100);
constexpr int kLooksOfAStall = 5;
constexpr Duration kQuietTime = Duration::FromSeconds(60);
constexpr size_t kMaxNamedCalls = 16;
constexpr size_t kMaxTypeNameBytes = 200;

std::string WholeMilliseconds(Duration duration) {
  return std::to_string(duration.ToMillisecond()) + "ms";
}

// A lambda's type names the function that it is written in.
std::string NameOf(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return std::string(demangled ? demangled.get() : type.name())
      .substr(0, kMaxTypeNameBytes);
}

std::string DescribeCall(Time now, const TimerTask& task) {
  std::string text = Describe(task.plan);
  if (task.plan.trace_id == 0) {
    text += " (" + NameOf(*task.call.callback_type) + ')';
  }
  return text + " began its call " + WholeMilliseconds(now - task.call.began) +
         " ago, on thread " + std::to_string(task.call.thread_id) + '.';
}

}  // namespace

bool StallWatch::Look(Time now, const TimerQueue& queue) {
  if (queue.ready().LeastKey() >= watched_end_) {
    watched_end_ = queue.next_ready_order();
    looks_ = 0;
    next_look_ = now + kLookInterval;
  }
  if (now < next_look_) {
    return false;
  }
  next_look_ = now + kLookInterval;
  looks_ = std::min(looks_ + 1, kLooksOfAStall);
  if (looks_ < kLooksOfAStall) {
    return false;
  }
  return now >= std::exchange(quiet_until_, now + kQuietTime);
}

std::string DescribeStall(
    Time now, const TimerQueue& queue,
    const std::vector<std::shared_ptr<TimerTask>>& running) {
  const TimerTask& first = *queue.ready().entries().front().task;
  std::string text = "Timers are late, because Async has no free thread. " +
                     Describe(first.plan) + " has waited " +
                     WholeMilliseconds(now - first.due_since) + '.';
  size_t calls = 0;
  for (const auto& task : running) {
    // A forked child still lists the tasks that ran in its parent.
    if (task->IsRunning() && ++calls <= kMaxNamedCalls) {
      text += ' ' + DescribeCall(now, *task);
    }
  }
  if (calls > kMaxNamedCalls) {
    text += " Later calls: " + std::to_string(calls - kMaxNamedCalls) + '.';
  }
  return calls > 0
             ? text
             : text + " No timer is in a call, so the cause is other work.";
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
