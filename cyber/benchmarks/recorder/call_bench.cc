// Measures what a recording call costs the thread that makes it.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/recorder/sections.h"
#include "cyber/benchmarks/recorder/tracers.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

using Figures = std::vector<double>;
using Results = std::vector<std::vector<Samples>>;

enum Contender { kOurs, kLttng, kSpdlog, kClock };
const char* const kNames[] = {"PerfEventCache", "LTTng-UST", "spdlog, async",
                              "clock_gettime"};

// Owns the four contenders. The destructor checks that each tracer has recorded
// every event.
class Contenders {
 public:
  ~Contenders() {
    Require(ours_.Count() == events_, "our file has every event");
    Require(lttng_.Count() == events_, "LTTng's file has every event");
    Require(spdlog_.Count() == events_, "spdlog's file has every event");
  }

  // `measure(tracer)` records `events` events.
  template <typename Measure>
  Results Compare(int rounds, int events, Measure measure) {
    events_ += rounds * events;
    const auto entry = [&](const auto& tracer) {
      return [&] {
        const Figures figures = measure(tracer);
        tracer.Drain();
        return figures;
      };
    };
    return AlternateFigures(
        rounds, {entry(ours_), entry(lttng_), entry(spdlog_), entry(clock_)});
  }

 private:
  OurTracer ours_;
  LttngTracer lttng_;
  SpdlogTracer spdlog_;
  ClockCall clock_;
  uint64_t events_ = 0;
};

// Includes one reading of the clock, for every contender alike.
template <typename Tracer>
double TimeOneCall(const Tracer& tracer, uint64_t seq) {
  const int64_t start = MonotonicNanoseconds();
  tracer.Record(seq);
  return static_cast<double>(MonotonicNanoseconds() - start);
}

template <typename Tracer>
Figures TimeEachCall(const Tracer& tracer, int thread_count) {
  Samples calls(kBurst);
  const int each = kBurst / thread_count;
  std::atomic<int> threads_not_ready{thread_count};
  std::vector<std::thread> threads;
  for (int id = 0; id < thread_count; ++id) {
    threads.emplace_back([&, id] {
      for (--threads_not_ready; threads_not_ready > 0;) {
        std::this_thread::yield();
      }
      for (int seq = id * each; seq < (id + 1) * each; ++seq) {
        calls[seq] = TimeOneCall(tracer, seq);
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  return {Median(calls), Percentile(calls, 0.99), Percentile(calls, 0.999)};
}

template <typename Tracer>
Figures TimeFirstCalls(const Tracer& tracer, int thread_count) {
  Samples calls(thread_count);
  for (double& call : calls) {
    std::thread([&] { call = TimeOneCall(tracer, 1); }).join();
  }
  return {Median(calls), Percentile(calls, 0.99), Percentile(calls, 0.999)};
}

// Returns the time of one call, in a loop whose body is a row of calls. A call
// that is switched off costs less than the loop's own jump, so the compiler
// must not choose how far to unroll it.
template <typename Call, size_t... kPlaces>
__attribute__((noinline)) double TimeInRows(
    Call call, std::index_sequence<kPlaces...> /*row*/) {
  constexpr int kCalls = 8'000'000;
  const int64_t start = MonotonicNanoseconds();
#pragma GCC unroll 1
  for (int seq = 0; seq < kCalls; seq += sizeof...(kPlaces)) {
    // Keep() makes each call read its flag again, as in a real program.
    ((call(seq + kPlaces), Keep(0)), ...);
  }
  return static_cast<double>(MonotonicNanoseconds() - start) / kCalls;
}

void AddRows(const std::string& calls, const Results& results, Table* table) {
  for (const Contender contender : {kOurs, kLttng, kSpdlog, kClock}) {
    const std::vector<Samples>& figures = results[contender];
    table->AddRow({calls, kNames[contender], Format(figures[0]),
                   Format(figures[1]), Format(figures[2])});
  }
}

}  // namespace

void OneEvent() {
  const Results results =
      Contenders().Compare(15, kBurst, [](const auto& tracer) {
        constexpr int kBatch = 1000;
        Samples batches(kBurst / kBatch);
        for (double& batch : batches) {
          batch =
              NanosecondsPerCall(kBatch, [&](int seq) { tracer.Record(seq); });
        }
        return Figures{Median(batches),
                       std::accumulate(batches.begin(), batches.end(), 0.0) /
                           batches.size()};
      });
  // The mean includes any time that the kernel gives the caller's core to the
  // tracer's own thread.
  Table table({"", "median of batches of 1,000", "mean of a burst of 200,000"});
  for (const Contender contender : {kOurs, kLttng, kSpdlog, kClock}) {
    table.AddRow({kNames[contender], Format(results[contender][0]),
                  Format(results[contender][1])});
  }
  PrintMarkdown(table);
  const Samples& ours = results[kOurs][0];
  PrintBar("LTTng-UST / ours", Ratio(results[kLttng][0], ours), AtLeast(10));
}

void SwitchedOff() {
  const OurTracer ours;
  event::PerfEventCache::Instance()->SetRecording(false);
  const auto our_call = [](int seq) __attribute__((always_inline)) {
    event::PerfEventCache::Instance()->AddTransportEvent(event::TransPerf::SEND,
                                                         1, seq);
  };
  const auto lttng_call = [](int seq) __attribute__((always_inline)) {
    lttng_ust_tracepoint(cyber_bench, never_enabled, 1, seq);
  };
  const auto entry = [](auto call) {
    return [=] {
      return Figures{TimeInRows(call, std::make_index_sequence<1>()),
                     TimeInRows(call, std::make_index_sequence<8>())};
    };
  };
  const Results results =
      AlternateFigures(31, {entry(our_call), entry(lttng_call)});
  event::PerfEventCache::Instance()->SetRecording(true);
  ours.Drain();
  Require(ours.Count() == 0, "nothing is recorded");

  Table table({"", "one call in a loop", "eight calls in a row"});
  for (const Contender contender : {kOurs, kLttng}) {
    table.AddRow({kNames[contender], Format(results[contender][0]),
                  Format(results[contender][1])});
  }
  PrintMarkdown(table);
  PrintBar("one call in a loop, ours / LTTng-UST",
           Ratio(results[kOurs][0], results[kLttng][0]), AtMost(1.2));
  PrintBar("eight calls in a row, ours / LTTng-UST",
           Ratio(results[kOurs][1], results[kLttng][1]), AtMost(1.2));
}

void Tail() {
  Contenders contenders;
  Table table({"calls", "", "p50", "p99", "p99.9"});
  std::vector<std::pair<std::string, Results>> loads;
  for (const int threads : {1, 2, 8}) {
    loads.emplace_back(
        std::to_string(threads) + (threads == 1 ? " thread" : " threads"),
        contenders.Compare(7, kBurst, [=](const auto& tracer) {
          return TimeEachCall(tracer, threads);
        }));
  }
  constexpr int kNewThreads = 2000;
  loads.emplace_back("a thread's first",
                     contenders.Compare(7, kNewThreads, [](const auto& tracer) {
                       return TimeFirstCalls(tracer, kNewThreads);
                     }));
  for (const auto& [name, results] : loads) {
    AddRows(name, results, &table);
  }
  PrintMarkdown(table);
  for (const auto& [name, results] : loads) {
    for (const Contender peer : {kLttng, kSpdlog}) {
      PrintBar(name + ", p99.9, ours / " + kNames[peer],
               Ratio(results[kOurs][2], results[peer][2]), AtMost(1));
    }
  }
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
