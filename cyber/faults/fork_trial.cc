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
#include "cyber/faults/event_stream.h"
#include "cyber/faults/trial_process.h"
#include "cyber/faults/trials.h"
#include "cyber/testing/subprocess.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace faults {
namespace {

using benchmarks::Require;
using test_support::Spawn;

constexpr int kThreads = 3;
constexpr int kChildStream = kThreads;

// Maps each stream of a process to the number of events that it recorded.
using Offered = std::map<int, uint64_t>;

void RequireExactly(const Offered& offered, const TraceContents& contents) {
  Offered found;
  for (const auto& [stream, count] : contents.streams) {
    Require(count.lines == count.last_seq, "no event is missing");
    found[stream] = count.lines;
  }
  Require(found == offered, "each process's file has its events alone");
}

void ForkWhileRecording(const TrialDirectory& trial_directory, int forks,
                        unsigned seed) {
  trial_directory.UseInThisProcess();
  std::map<int, Offered> offered;
  std::atomic<bool> done{false};
  std::vector<std::thread> threads;
  for (int id = 0; id < kThreads; ++id) {
    threads.emplace_back([&done, id, seq = &offered[getpid()][id]] {
      EventStream stream(id);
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
      EventStream stream(kChildStream);
      for (uint64_t i = 0; i < events; ++i) {
        stream.RecordNext();
      }
    });
    Require(RequireExit(child, std::chrono::seconds(30)) == 0, "a child exits");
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

  std::map<int, TraceContents> contents = CheckTraces(trial_directory.traces());
  Require(contents.size() == offered.size(),
          "only a child that records has a trace");
  uint64_t lines = 0;
  for (const auto& [process, streams] : offered) {
    RequireExactly(streams, contents[process]);
    lines += contents[process].lines;
  }
  benchmarks::Table table(
      {"forks", "traces", "events, each in the right one", "fork to exit, ms"});
  table.AddRow({std::to_string(forks), std::to_string(contents.size()),
                std::to_string(lines), benchmarks::Format(lifetimes_ms)});
  benchmarks::PrintMarkdown(table);
}

}  // namespace

void ForkTrial(Encoding format, int forks, unsigned seed) {
  const TrialDirectory trial_directory(format, "on_full: BLOCK max_file_mb: 4");
  Require(RequireExit(Spawn(
              [&] { ForkWhileRecording(trial_directory, forks, seed); })) == 0,
          "the parent succeeds");
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
