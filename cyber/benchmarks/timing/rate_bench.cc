// Measures how late a 1 kHz loop wakes. The loop reads the clock itself, so no
// figure relies on a contender's own statistics.

#include <sys/timerfd.h>
#include <unistd.h>

#include <chrono>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/timing/sections.h"
#include "cyber/time/rate.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

constexpr Duration kPeriod = Duration::FromMilliseconds(1);
constexpr int kCycles = 500;
constexpr int kRounds = 15;

enum Figure { kP50, kP99, kCpu };

// Each contender has Restart(), which returns when its first cycle began, and
// Sleep().
class Ours {
 public:
  explicit Ours(Duration spin = Duration()) : rate_(kPeriod, Spinning(spin)) {}
  Time Restart() {
    const Time start = Time::MonoTime();
    rate_.Reset();
    return start;
  }
  void Sleep() { rate_.Sleep(); }

 private:
  static RateOption Spinning(Duration spin) {
    RateOption option;
    option.spin = spin;
    return option;
  }

  Rate rate_;
};

// Uses a periodic timerfd, so a cycle is one read().
class Timerfd {
 public:
  ~Timerfd() { close(fd_); }
  Time Restart() {
    const Time start = Time::MonoTime();
    const itimerspec setting{kPeriod.ToTimespec(),
                             (start + kPeriod).ToTimespec()};
    Require(timerfd_settime(fd_, TFD_TIMER_ABSTIME, &setting, nullptr) == 0,
            "the timerfd is set");
    return start;
  }
  void Sleep() {
    uint64_t expiries;
    Keep(read(fd_, &expiries, sizeof(expiries)));
  }

 private:
  const int fd_ = timerfd_create(CLOCK_MONOTONIC, 0);
};

// Uses sleep_until(), as the Rate of stock Cyber RT does.
class SleepUntil {
 public:
  Time Restart() { return deadline_ = Time::MonoTime(); }
  void Sleep() {
    deadline_ += kPeriod;
    std::this_thread::sleep_until(
        deadline_.ToChrono<std::chrono::steady_clock>());
  }

 private:
  Time deadline_;
};

template <typename Pacer>
std::vector<double> Measure(Pacer pacer) {
  Samples lateness(kCycles);
  const Duration cpu_before = CpuTime();
  Time deadline = pacer.Restart();
  for (double& sample : lateness) {
    deadline += kPeriod;
    pacer.Sleep();
    const Duration late = Time::MonoTime() - deadline;
    sample = Micros(late);
    // The contenders handle a missed tick differently, so restart before one
    // can occur.
    if (late > kPeriod / 2) {
      deadline = pacer.Restart();
    }
  }
  const double cpu = Micros(CpuTime() - cpu_before) / kCycles;
  Require(Percentile(lateness, 1.0 / kCycles) >= 0, "no cycle was early");
  return {Median(lateness), Percentile(lateness, 0.99), cpu};
}

}  // namespace

void RateLateness() {
  const std::vector<std::string> names = {"Rate", "Rate, spinning 100 us",
                                          "timerfd", "sleep_until"};
  const auto results = AlternateFigures(
      kRounds, {[] { return Measure(Ours()); },
                [] { return Measure(Ours(Duration::FromMicroseconds(100))); },
                [] { return Measure(Timerfd()); },
                [] { return Measure(SleepUntil()); }});
  Table table({"", "lateness p50, us", "p99, us", "CPU per cycle, us"});
  for (size_t i = 0; i < names.size(); ++i) {
    table.AddRow({names[i], Format(results[i][kP50]), Format(results[i][kP99]),
                  Format(results[i][kCpu])});
  }
  PrintMarkdown(table);
  const auto& plain = results[0];
  const auto& spinning = results[1];
  const auto& timerfd = results[2];
  PrintBar("p50, Rate / timerfd", Ratio(plain[kP50], timerfd[kP50]),
           AtMost(1.05));
  PrintBar("p99, Rate / timerfd", Ratio(plain[kP99], timerfd[kP99]),
           AtMost(1.2));
  PrintBar("p50, spinning / timerfd", Ratio(spinning[kP50], timerfd[kP50]),
           AtMost(0.1));
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
