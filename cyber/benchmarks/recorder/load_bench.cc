// Measures how many events the recorder can sustain, and what that costs its
// process.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/recorder/sections.h"
#include "cyber/benchmarks/recorder/tracers.h"
#include "cyber/testing/subprocess.h"
#include "cyber/testing/temporary_directory.h"
#include "cyber/time/rate.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

using event::PerfEventCache;

struct Load {
  int64_t events_per_second;
  int seconds;
  int threads = 1;
  int channels = 50;

  int64_t events() const { return events_per_second * seconds; }
};

enum Figure { kDropped, kIoPercent, kNsPerEvent, kPeakMib, kBytes, kFigures };

double CpuSeconds(clockid_t clock) {
  timespec used;
  clock_gettime(clock, &used);
  return Duration::FromTimespec(used).ToSecond();
}

// Records one thread's share of the load, in a burst every 10 ms. Returns the
// CPU seconds that this took.
double RecordShareOfLoad(const Load& load,
                         const std::vector<uint64_t>& channels) {
  constexpr int kHertz = 100;
  const double cpu_before = CpuSeconds(CLOCK_THREAD_CPUTIME_ID);
  RateOption every_tick;
  every_tick.missed_ticks = MissedTickPolicy::kCatchUp;
  Rate rate(Duration::FromSeconds(1) / kHertz, every_tick);
  uint64_t seq = 0;
  for (int tick = 0; tick < load.seconds * kHertz; ++tick, rate.Sleep()) {
    for (int64_t i = load.events_per_second / kHertz / load.threads; i > 0;
         --i, ++seq) {
      PerfEventCache::Instance()->AddTransportEvent(
          event::TransPerf::SEND, channels[seq % channels.size()], seq);
    }
  }
  return CpuSeconds(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
}

void MeasureLoadHere(const Load& load, double* figures) {
  std::vector<uint64_t> channels;
  for (int i = 0; i < load.channels; ++i) {
    channels.push_back(common::GlobalData::RegisterChannel(
        "/apollo/sensor/" + std::to_string(1000 + i)));
  }
  PerfEventCache* const cache = PerfEventCache::Instance();
  cache->SetRecording(true);  // This opens the child's trace.

  const double cpu_before = CpuSeconds(CLOCK_PROCESS_CPUTIME_ID);
  const Time began = Time::MonoTime();
  std::vector<double> callers(load.threads);
  std::vector<std::thread> threads;
  for (double& cpu : callers) {
    threads.emplace_back([&] { cpu = RecordShareOfLoad(load, channels); });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  Require((Time::MonoTime() - began).ToSecond() < 1.05 * load.seconds,
          "the events were offered at their rate");
  cache->Shutdown();
  double io_cpu = CpuSeconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_before;
  for (const double cpu : callers) {
    io_cpu -= cpu;
  }

  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  // The opening and closing stamps are not events.
  const uint64_t written = CountLines(cache->PerfFile()) - 2;
  Require(written + cache->Counters().dropped ==
              static_cast<uint64_t>(load.events()),
          "written + dropped = offered");
  figures[kDropped] = cache->Counters().dropped;
  figures[kIoPercent] = 100 * io_cpu / load.seconds;
  figures[kNsPerEvent] = 1e9 * io_cpu / written;
  figures[kPeakMib] = usage.ru_maxrss / 1024.0;
  figures[kBytes] = std::filesystem::file_size(cache->PerfFile());
  std::filesystem::remove(cache->PerfFile());
}

// Runs the load in a new process with a new trace. The result is indexed by
// Figure.
std::vector<double> MeasureLoad(const Load& load) {
  constexpr size_t kSize = kFigures * sizeof(double);
  auto* const shared =
      static_cast<double*>(mmap(nullptr, kSize, PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const pid_t child = test_support::Spawn([&] {
    MeasureLoadHere(load, shared);
    _exit(0);
  });
  Require(test_support::WaitForExit(child) == 0,
          "the recording process succeeds");
  std::vector<double> figures(shared, shared + kFigures);
  munmap(shared, kSize);
  return figures;
}

double SecondsToWrite(double bytes) {
  const test_support::TemporaryDirectory directory;
  const std::string block(128 << 10, 'x');
  const int fd = creat((directory.path() + "/floor").c_str(), 0600);
  const Time began = Time::MonoTime();
  for (; bytes > 0; bytes -= block.size()) {
    Require(write(fd, block.data(), block.size()) > 0, "the disk has room");
  }
  close(fd);
  return (Time::MonoTime() - began).ToSecond();
}

}  // namespace

void Sustained() {
  Table table({"M events/s, for 5 s", "dropped", "IO thread, % of a core",
               "write(2) alone, M events/s"});
  std::vector<Samples> drops;
  for (const int64_t millions : {2, 5, 10}) {
    const Load load = {millions * 1'000'000, 5};
    double bytes = 0;
    const auto results = AlternateFigures(
        3, {[&] {
              const std::vector<double> figures = MeasureLoad(load);
              // This is the size that the file would have had without drops.
              bytes = figures[kBytes] / (1 - figures[kDropped] / load.events());
              return figures;
            },
            [&] {
              return std::vector<double>{load.events() / SecondsToWrite(bytes) /
                                         1e6};
            }});
    table.AddRow({std::to_string(millions), Format(results[0][kDropped]),
                  Format(results[0][kIoPercent]), Format(results[1][0])});
    drops.push_back({Percentile(results[0][kDropped], 1)});
  }
  PrintMarkdown(table);
  PrintBar("most dropped at 2 M events/s", drops[0], AtMost(0));
  PrintBar("most dropped at 5 M events/s", drops[1], AtMost(0));
}

void CarLoad() {
  const auto results = AlternateFigures(5, {[] {
                                          return MeasureLoad({50'000, 3, 10});
                                        }});
  PrintBar("% of a core, with 10 threads and 50 channels",
           results[0][kIoPercent], AtMost(1));
}

void RecorderGrowth() {
  const Load loads[] = {{1'000'000, 2, 10, 100},
                        {1'000'000, 2, 100, 100},
                        {1'000'000, 2, 10, 1000}};
  const auto results =
      AlternateFigures(3, {[&] { return MeasureLoad(loads[0]); },
                           [&] { return MeasureLoad(loads[1]); },
                           [&] { return MeasureLoad(loads[2]); }});
  Table table({"threads", "channels", "dropped of 2 M",
               "IO thread, ns per event", "peak MiB"});
  for (size_t i = 0; i < results.size(); ++i) {
    table.AddRow({std::to_string(loads[i].threads),
                  std::to_string(loads[i].channels),
                  Format(results[i][kDropped]), Format(results[i][kNsPerEvent]),
                  Format(results[i][kPeakMib])});
  }
  PrintMarkdown(table);
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
