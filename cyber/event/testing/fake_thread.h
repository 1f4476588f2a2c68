#ifndef CYBER_EVENT_TESTING_FAKE_THREAD_H_
#define CYBER_EVENT_TESTING_FAKE_THREAD_H_

#include <cstdint>
#include <functional>

#include "cyber/event/usage/thread_source.h"

namespace apollo {
namespace cyber {
namespace event {

// A thread and its kernel, whose time passes only as a test says. A tick is
// half a nanosecond, so that a test notices if the two are confused.
class FakeThread final : public ThreadSource {
 public:
  static constexpr double kNsPerTick = 0.5;

  void Compute(int64_t ns) {
    now_ns += ns;
    cpu_ns_ += ns;
  }
  void Preempt(int64_t ns) {
    ++counts_.forced_switches;
    WaitForCpu(ns);
  }
  // It is blocked for `ns`, and then waits `ready_ns` for a CPU.
  void Sleep(int64_t ns, int64_t ready_ns = 0) {
    ++counts_.voluntary_switches;
    now_ns += ns;
    WaitForCpu(ready_ns);
  }
  void Steal(int64_t ns) { now_ns += ns; }
  void Fault() { ++counts_.major_faults; }

  uint64_t Ticks() override { return 2 * now_ns; }
  int64_t MonotonicNs() override { return now_ns; }
  int Cpu() override { return cpu; }
  int64_t CpuNs() override { return Call(has_cpu_clock ? cpu_ns_ : -1); }
  SchedulerCounts Counts() override {
    return Call(has_counts ? counts_ : SchedulerCounts{0, 0, 0});
  }
  int64_t RunQueueNs() override {
    return has_run_queue ? Call(run_queue_ns_) : -1;
  }

  int64_t now_ns = 1000000000;
  int cpu = 0;
  bool has_cpu_clock = true;
  bool has_counts = true;
  bool has_run_queue = true;
  int64_t call_ns = 1000;  // What a system call costs.
  int64_t calls = 0;
  // It runs on the way back from each system call.
  std::function<void()> after_call = [] {};

 private:
  void WaitForCpu(int64_t ns) {
    now_ns += ns;
    run_queue_ns_ += ns;
  }

  template <typename T>
  T Call(T result) {
    ++calls;
    Compute(call_ns);
    after_call();
    return result;
  }

  int64_t cpu_ns_ = 500000000;
  int64_t run_queue_ns_ = 70000000;
  SchedulerCounts counts_ = {10, 10, 10};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_FAKE_THREAD_H_
