#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/event/recovery.h"
#include "cyber/faults/event_stream.h"
#include "cyber/faults/trial_process.h"
#include "cyber/faults/trials.h"
#include "cyber/testing/subprocess.h"
#include "cyber/time/duration.h"

namespace apollo {
namespace cyber {
namespace faults {
namespace {

using benchmarks::Require;
using test_support::Spawn;

constexpr int kThreads = 4;

// Holds, for each thread, the last seq whose recording call has returned.
using Acknowledged = std::array<std::atomic<uint64_t>, kThreads>;

void RecordForEver(Acknowledged* acknowledged) {
  std::vector<std::thread> threads;
  for (int id = 0; id < kThreads; ++id) {
    threads.emplace_back([=] {
      for (EventStream stream(id);;) {
        (*acknowledged)[id] = stream.RecordNext();
      }
    });
  }
  threads.front().join();
}

// Returns whether the child was still running.
bool KillAfter(Duration delay, pid_t child) {
  delay.Sleep();
  kill(child, SIGKILL);
  return WIFSIGNALED(RequireExit(child));
}

}  // namespace

void KillTrial(Encoding format, int kills, unsigned seed) {
  auto* const acknowledged = static_cast<Acknowledged*>(
      mmap(nullptr, sizeof(Acknowledged), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::mt19937 random(seed);
  // Most processes die as they start, as their buffers grow or in their first
  // writes. Every eighth may live to fill a few parts, which takes more events
  // in the compact format.
  constexpr int kShortLifeUs = 16000;
  const int long_life_us = format == proto::PerfConf::TEXT ? 40000 : 120000;
  uint64_t events = 0;
  uint64_t from_buffers = 0;
  uint64_t parts = 0;
  int recoveries_killed = 0;

  for (int round = 0; round < kills; ++round) {
    const TrialDirectory trial_directory(
        format, "on_full: BLOCK buffer_mb: 2 max_file_mb: 1");
    for (std::atomic<uint64_t>& seq : *acknowledged) {
      seq = 0;
    }
    const pid_t child = Spawn([&] {
      trial_directory.UseInThisProcess();
      RecordForEver(acknowledged);
    });
    const int longest_life_us = round % 8 == 0 ? long_life_us : kShortLifeUs;
    KillAfter(Duration::FromMicroseconds(random() % longest_life_us), child);

    for (const event::Orphan& orphan :
         event::FindOrphans(trial_directory.traces())) {
      from_buffers += orphan.events;
    }
    recoveries_killed +=
        KillAfter(Duration::FromMicroseconds(random() % 3000),
                  Spawn([&] { event::Recover(trial_directory.traces()); }));
    for (const event::Orphan& orphan :
         event::Recover(trial_directory.traces())) {
      Require(orphan.error.empty(), "recovery works: " + orphan.error);
    }
    Require(event::Recover(trial_directory.traces()).empty(),
            "no buffer is left");

    TraceContents contents = CheckTraces(trial_directory.traces())[child];
    for (int id = 0; id < kThreads; ++id) {
      const TraceContents::Count& count = contents.streams[id];
      // A call that had not returned may have recorded its event.
      Require(count.lines == count.last_seq &&
                  count.lines >= (*acknowledged)[id] &&
                  count.lines <= (*acknowledged)[id] + 1,
              "each acknowledged event is there, after kill " +
                  std::to_string(round));
    }
    events += contents.lines;
    parts += contents.parts;
  }
  munmap(acknowledged, sizeof(Acknowledged));
  Require(kills == 0 || from_buffers > 0, "some kill left events to recover");

  benchmarks::Table table({"kills", "recoveries killed too", "parts",
                           "events, each found once and whole",
                           "of those, from dead buffers"});
  table.AddRow({std::to_string(kills), std::to_string(recoveries_killed),
                std::to_string(parts), std::to_string(events),
                std::to_string(from_buffers)});
  benchmarks::PrintMarkdown(table);
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
