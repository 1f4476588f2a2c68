#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/faults/subject.h"
#include "cyber/faults/trials.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace faults {
namespace {

using benchmarks::Require;

constexpr int kThreads = 3;
constexpr int kChildStream = kThreads;

// How many events each of a process's streams recorded.
using Offered = std::map<int, uint64_t>;

void RequireExactly(const Offered& offered, const Findings& findings) {
  Offered found;
  for (const auto& [stream, count] : findings.streams) {
    Require(count.lines == count.last_seq, "no event is missing");
    found[stream] = count.lines;
  }
  Require(found == offered, "each process's file has its events alone");
}

void ForkWhileRecording(const Workplace& place, int forks, unsigned seed) {
  place.Enter();
  std::map<int, Offered> offered;
  std::atomic<bool> done{false};
  std::vector<std::thread> threads;
  for (int id = 0; id < kThreads; ++id) {
    threads.emplace_back([&done, id, seq = &offered[getpid()][id]] {
      Stream stream(id);
      do {
        if ((*seq = stream.RecordNext()) % 100 == 0) {
          Duration::FromMicroseconds(100).Sleep();
        }
      } while (!done);
    });
  }

  std::mt19937 random(seed);
  benchmarks::Samples lifetimes_ms;
  for (int round = 0; round < forks; ++round) {
    const uint64_t events = round % 4 == 3 ? 0 : 1 + random() % 1000;
    const Time began = Time::MonoTime();
    const pid_t child = Spawn([&] {
      Stream stream(kChildStream);
      for (uint64_t i = 0; i < events; ++i) {
        stream.RecordNext();
      }
    });
    Require(Await(child, Duration::FromSeconds(30)) == 0, "a child exits");
    lifetimes_ms.push_back((Time::MonoTime() - began).ToSecond() * 1e3);
    if (events > 0) {
      offered[child][kChildStream] = events;
    }
  }
  done = true;
  for (std::thread& thread : threads) {
    thread.join();
  }
  event::PerfEventCache::Instance()->Shutdown();

  std::map<int, Findings> findings = Examine(place.traces());
  Require(findings.size() == offered.size(),
          "only a child that records has a trace");
  uint64_t lines = 0;
  for (const auto& [process, streams] : offered) {
    RequireExactly(streams, findings[process]);
    lines += findings[process].lines;
  }
  benchmarks::Table table(
      {"forks", "traces", "events, each in the right one", "fork to exit, ms"});
  table.Add({std::to_string(forks), std::to_string(findings.size()),
             std::to_string(lines), benchmarks::Format(lifetimes_ms)});
  table.Print();
}

}  // namespace

void ForkTrial(int forks, unsigned seed) {
  const Workplace place("on_full: BLOCK max_file_mb: 4");
  Require(Await(Spawn([&] { ForkWhileRecording(place, forks, seed); })) == 0,
          "the parent succeeds");
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
