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
#include "cyber/faults/subject.h"
#include "cyber/faults/trials.h"

namespace apollo {
namespace cyber {
namespace faults {
namespace {

using benchmarks::Require;

constexpr int kThreads = 4;

// For each thread, the last seq whose call has returned.
using Acknowledged = std::array<std::atomic<uint64_t>, kThreads>;

void RecordForEver(Acknowledged* acknowledged) {
  std::vector<std::thread> threads;
  for (int id = 0; id < kThreads; ++id) {
    threads.emplace_back([=] {
      for (Stream stream(id);;) {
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
  return WIFSIGNALED(Await(child));
}

}  // namespace

void KillTrial(int kills, unsigned seed) {
  auto* const acknowledged = static_cast<Acknowledged*>(
      mmap(nullptr, sizeof(Acknowledged), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::mt19937 random(seed);
  uint64_t events = 0;
  uint64_t from_buffers = 0;
  uint64_t parts = 0;
  int recoveries_killed = 0;

  for (int round = 0; round < kills; ++round) {
    const Workplace place("on_full: BLOCK buffer_mb: 2 max_file_mb: 1");
    for (std::atomic<uint64_t>& seq : *acknowledged) {
      seq = 0;
    }
    const pid_t child = Spawn([&] {
      place.Enter();
      RecordForEver(acknowledged);
    });
    KillAfter(Duration::FromMicroseconds(random() % 40000), child);

    for (const event::Orphan& orphan : event::FindOrphans(place.traces())) {
      from_buffers += orphan.events;
    }
    recoveries_killed +=
        KillAfter(Duration::FromMicroseconds(random() % 3000),
                  Spawn([&] { event::Recover(place.traces()); }));
    for (const event::Orphan& orphan : event::Recover(place.traces())) {
      Require(orphan.error.empty(), "recovery works: " + orphan.error);
    }
    Require(event::Recover(place.traces()).empty(), "no buffer is left");

    Findings findings = Examine(place.traces())[child];
    for (int id = 0; id < kThreads; ++id) {
      const Findings::Count& count = findings.streams[id];
      // A call that had not returned may have recorded its event.
      Require(count.lines == count.last_seq &&
                  count.lines - (*acknowledged)[id] <= 1,
              "each acknowledged event is there, after kill " +
                  std::to_string(round));
    }
    events += findings.lines;
    parts += findings.parts;
  }
  munmap(acknowledged, sizeof(Acknowledged));
  Require(kills == 0 || from_buffers > 0, "some kill left events to recover");

  benchmarks::Table table({"kills", "recoveries killed too", "parts",
                           "events, each found once and whole",
                           "of those, from dead buffers"});
  table.Add({std::to_string(kills), std::to_string(recoveries_killed),
             std::to_string(parts), std::to_string(events),
             std::to_string(from_buffers)});
  table.Print();
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
