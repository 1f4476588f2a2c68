// Measures what it costs a thread that the recorder divides its runs' time.

#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/event/perf_flow.h"
#include "cyber/event/perf_span.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/subprocess.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

using event::PerfEventCache;

constexpr int kRounds = 15;
constexpr int64_t kUs = 1000;
constexpr int64_t kTurnNs = 40'000 * kUs;
// Calls that take longer were preempted, which is no cost of theirs.
constexpr int64_t kMaxCallsNs = 100 * kUs;

struct Workload {
  // A message has the calls that a fork's probes make: the swaps of a run, the
  // resumption of a coroutine, a callback and a send. Otherwise there are only
  // the swaps.
  bool is_message;
  int64_t run_ns;
  int64_t sleep_ns;
};

struct Cost {
  double calls_ns;  // The mean time in the recording calls of a run.
  // The median time from one run to the next. A mean would count preemptions,
  // and so flatter the cost on a busy machine.
  double cycle_ns;
};

// Makes the recording calls before and after a run.
class TracedRun {
 public:
  void Begin(bool is_message) {
    event::TraceSwapIn(task_, 0);
    if (is_message) {
      resumed_.emplace(&coroutine_);
      callback_.emplace(task_, message_);
    }
  }

  void End(bool is_message) {
    if (is_message) {
      event::TraceSend(message_);
      callback_.reset();
      resumed_.reset();
    }
    event::TraceSwapOut(task_, 0, event::TaskState::DATA_WAIT);
  }

 private:
  const uint64_t task_ = event::TaskIdOf("task");
  const event::MessageId message_ = {
      common::GlobalData::RegisterChannel("/channel"), 1, 1};
  event::CoroutineCauses coroutine_;
  std::optional<event::ResumeScope> resumed_;
  std::optional<event::CallbackScope> callback_;
};

Cost TakeTurn(const Workload& workload, int64_t turn_ns, TracedRun* run) {
  const int64_t start_ns = MonotonicNanoseconds();
  int64_t calls_ns = 0;
  int timed_runs = 0;
  Samples cycles;
  int64_t now_ns = start_ns;
  while (now_ns < start_ns + turn_ns || timed_runs == 0) {
    const int64_t before_ns = MonotonicNanoseconds();
    run->Begin(workload.is_message);
    const int64_t begun_ns = MonotonicNanoseconds();
    while (MonotonicNanoseconds() < begun_ns + workload.run_ns) {
    }
    now_ns = MonotonicNanoseconds();
    run->End(workload.is_message);
    const int64_t ns = MonotonicNanoseconds() - now_ns + begun_ns - before_ns;
    if (ns < kMaxCallsNs) {
      calls_ns += ns;
      ++timed_runs;
    }
    std::this_thread::sleep_for(std::chrono::nanoseconds(workload.sleep_ns));
    cycles.push_back(static_cast<double>(MonotonicNanoseconds() - before_ns));
  }
  return {static_cast<double>(calls_ns) / timed_runs, Median(cycles)};
}

// A process that records in the compact format. A process reads its config only
// once, so each setting needs its own.
class Contender {
 public:
  Contender(bool measures, int cpu) {
    mkdir((home_.path() + "/conf").c_str(), 0700);
    test_support::WriteFile(
        home_.path() + "/conf/cyber.pb.conf",
        std::string("perf_conf { enable: true format: COMPACT buffer_mb: 64 "
                    "measure_usage: ") +
            (measures ? "true }" : "false }"));
    int ends[2];
    Require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0,
            "a socket pair can be made");
    pid_ = test_support::Spawn([&] {
      close(ends[0]);
      Serve(ends[1], cpu);
    });
    close(ends[1]);
    socket_ = ends[0];
  }

  ~Contender() {
    shutdown(socket_, SHUT_WR);
    Require(test_support::WaitForExit(pid_) == 0, "no event is dropped");
    close(socket_);
  }

  std::vector<double> Run(const Workload& workload) const {
    Cost cost = {};
    Require(write(socket_, &workload, sizeof(workload)) == sizeof(workload) &&
                read(socket_, &cost, sizeof(cost)) == sizeof(cost),
            "the contender answers");
    return {cost.calls_ns, cost.cycle_ns};
  }

 private:
  void Serve(int socket, int cpu) const {
    setenv("CYBER_PATH", home_.path().c_str(), 1);
    setenv("CYBER_PERF_DIR", home_.path().c_str(), 1);
    unsetenv("CYBER_PERF");
    PerfEventCache* const cache = PerfEventCache::Instance();
    // The IO thread has started, and keeps all CPUs.
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof(one), &one);
    TracedRun run;
    Workload workload = {};
    while (read(socket, &workload, sizeof(workload)) == sizeof(workload)) {
      // This spends the budget that was saved during the other's turn.
      TakeTurn(workload, kTurnNs / 4, &run);
      const Cost cost = TakeTurn(workload, kTurnNs, &run);
      cache->Flush();
      Require(write(socket, &cost, sizeof(cost)) == sizeof(cost),
              "the answer is sent");
    }
    std::exit(cache->Counters().dropped != 0);
  }

  const test_support::TemporaryDirectory home_;
  pid_t pid_;
  int socket_;
};

void CostOf(bool is_message) {
  const int cpu = sched_getcpu();
  const Contender on(true, cpu);
  const Contender off(false, cpu);
  Table table({"run, us", "sleep, us", "ns a run, off", "ns more, on",
               "% of the thread's time"});
  Samples worst = {0};
  for (const bool sleeps : {false, true}) {
    for (const int64_t run_us : {1, 3, 10, 30, 100, 300, 1000, 10'000}) {
      const Workload workload = {is_message, run_us * kUs,
                                 sleeps ? run_us * kUs : 0};
      const auto results =
          AlternateFigures(kRounds, {[&] { return on.Run(workload); },
                                     [&] { return off.Run(workload); }});
      Samples added;
      Samples percent;
      for (int round = 0; round < kRounds; ++round) {
        added.push_back(results[0][0][round] - results[1][0][round]);
        percent.push_back(100 * added.back() / results[0][1][round]);
      }
      // The kernel sleeps longer than it is asked to.
      const double slept_us = Median(results[1][1]) / kUs - run_us;
      table.AddRow({std::to_string(run_us), sleeps ? Format(slept_us) : "0",
                    Format(Median(results[1][0])), Format(Median(added)),
                    Format(percent)});
      if (Median(percent) > Median(worst)) {
        worst = percent;
      }
    }
  }
  PrintMarkdown(table);
  PrintBar("% of the thread's time, in the worst row", worst, AtMost(1));
}

}  // namespace

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

int main(int argc, char** argv) {
  namespace benchmarks = apollo::cyber::benchmarks;
  return benchmarks::RunSections(
      argc, argv,
      {{"runs", "Measuring runs", [] { benchmarks::CostOf(false); }},
       {"messages",
        "Measuring runs that have a coroutine, a callback and a send",
        [] { benchmarks::CostOf(true); }}});
}
