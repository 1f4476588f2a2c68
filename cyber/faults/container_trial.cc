// Runs a car's processes in the 64 MB of shared memory that Docker gives.

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/event/recovery.h"
#include "cyber/faults/driven_process.h"
#include "cyber/faults/event_stream.h"
#include "cyber/faults/trial_process.h"
#include "cyber/faults/trials.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/subprocess.h"

namespace apollo {
namespace cyber {
namespace faults {

namespace {

namespace fs = std::filesystem;
using benchmarks::Require;
using std::to_string;

constexpr char kSharedMemory[] = "/dev/shm";
constexpr int kSizeMib = 64;
constexpr int kProcesses = 25;
constexpr uint64_t kFew = 1000;
constexpr uint64_t kBurst = 250000;  // These take some 11 MiB of a buffer.

double UsedMib() {
  const fs::space_info space = fs::space(kSharedMemory);
  return static_cast<double>(space.capacity - space.free) / (1 << 20);
}

std::string RequireAtMostHalf() {
  const double used = UsedMib();
  Require(used <= kSizeMib / 2.0,
          "the buffers take at most half, not " + to_string(used) + " MiB");
  return benchmarks::Format(used);
}

int64_t CountBuffers() {
  return std::distance(fs::directory_iterator(kSharedMemory), {});
}

uint64_t RequireRecovered(const std::vector<event::Orphan>& orphans) {
  uint64_t events = 0;
  for (const event::Orphan& orphan : orphans) {
    Require(orphan.error.empty(), "recovery works: " + orphan.error);
    events += orphan.events;
  }
  return events;
}

// All processes record a little, `bursts` of them record much while the disk
// hangs, and then all are killed.
void BurstAndCrash(Encoding format, int bursts, benchmarks::Table* table) {
  const TrialDirectory directory(format, "");
  std::deque<DrivenProcess> processes;
  for (int i = 0; i < kProcesses; ++i) {
    processes.emplace_back(directory).Record(kFew);
  }
  for (const DrivenProcess& process : processes) {
    process.Await();
  }
  for (int i = 0; i < bursts; ++i) {
    processes[i].RecordWithHungDisk(kBurst);
  }
  for (const DrivenProcess& process : processes) {
    process.Await();
  }
  const std::string used = RequireAtMostHalf();
  processes.clear();
  MendDisk(directory);

  // Recovery must need no room of its own there.
  const fs::path filler = fs::path(kSharedMemory) / "filler";
  std::ofstream(filler) << std::string(kSizeMib << 20, 'x');
  const uint64_t recovered =
      RequireRecovered(event::Recover(directory.traces()));
  fs::remove(filler);

  uint64_t written = 0;
  uint64_t dropped = 0;
  for (const auto& [pid, contents] : CheckTraces(directory.traces())) {
    written += contents.lines;
    dropped += contents.dropped;
  }
  Require(written + dropped == kProcesses * kFew + bursts * kBurst,
          "each event is written or counted");
  Require(bursts > 1 || dropped == 0, "a burst is held where there is room");
  table->AddRow({to_string(bursts), used, to_string(written),
                 to_string(recovered), to_string(dropped)});
}

void BurstAndGoOn(Encoding format) {
  const TrialDirectory directory(format, "");
  {
    const DrivenProcess process(directory);
    process.RecordWithHungDisk(kBurst);
    process.Await();
    const double peak = UsedMib();
    MendDisk(directory);
    Require(test_support::Eventually([&] { return UsedMib() < peak / 2; }),
            "a buffer gives back its memory after a burst");
    process.Record(kFew);
    process.Await();
  }
  RequireRecovered(event::Recover(directory.traces()));
  Require(
      CheckTraces(directory.traces()).begin()->second.lines == kBurst + kFew,
      "a buffer that has shrunk loses nothing");
}

// Each process has a directory that no later one sees, as in another container.
void StrandBuffers(Encoding format) {
  constexpr int kCrashes = 80;
  constexpr int kWithRoom = 40;
  for (int crash = 1; crash <= kCrashes; ++crash) {
    const TrialDirectory directory(format, "");
    const DrivenProcess process(directory);
    process.Record(kFew);
    process.Await();
    RequireAtMostHalf();
    Require(crash > kWithRoom || CountBuffers() == crash,
            "buffers are kept while there is room");
  }
  const int64_t kept = CountBuffers();
  const TrialDirectory elsewhere(format, "");
  const std::vector<event::Orphan> orphans =
      event::RecoverElsewhere(elsewhere.traces());
  RequireRecovered(orphans);
  Require(kept >= kWithRoom && static_cast<int64_t>(orphans.size()) == kept &&
              CountBuffers() == 0,
          "the buffers that were kept can be written elsewhere");
  std::printf("Of %d buffers whose traces are out of sight, %s are kept.\n\n",
              kCrashes, to_string(kept).c_str());
}

// Each process has a directory of its own, in which nothing ever records again.
void AbandonDirectories(Encoding format) {
  std::deque<TrialDirectory> directories;
  for (int crash = 0; crash < 80; ++crash) {
    const DrivenProcess process(directories.emplace_back(format, ""));
    process.Record(kFew);
    process.Await();
    RequireAtMostHalf();
  }
  for (const TrialDirectory& directory : directories) {
    RequireRecovered(event::Recover(directory.traces()));
    Require(CheckTraces(directory.traces()).begin()->second.lines == kFew,
            "making room loses no event whose trace can be found");
  }
}

}  // namespace

void ContainerTrial(Encoding format) {
  const pid_t container = test_support::Spawn([format] {
    if (!MountTmpfs(kSharedMemory, kSizeMib)) {
      std::printf("SKIPPED: a container, since none can be mounted: %s\n\n",
                  std::strerror(errno));
      return;
    }
    benchmarks::Table table({"of 25 processes, burst", "MiB of shared memory",
                             "events written", "of those, from dead buffers",
                             "dropped"});
    for (const int bursts : {0, 1, kProcesses}) {
      BurstAndCrash(format, bursts, &table);
    }
    benchmarks::PrintMarkdown(table);
    BurstAndGoOn(format);
    StrandBuffers(format);
    AbandonDirectories(format);
  });
  Require(RequireExit(container) == 0, "the trial in a container passes");
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
