#include "cyber/benchmarks/load.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "cyber/benchmarks/command.h"
#include "cyber/benchmarks/harness.h"
#include "cyber/event/format/compact_encoder.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/subprocess.h"
#include "cyber/time/rate.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

using event::PerfEventCache;

uint64_t ChannelId(int number) {
  return common::GlobalData::RegisterChannel("/apollo/sensor/" +
                                             std::to_string(1000 + number));
}

double CpuSeconds(clockid_t clock) {
  timespec used;
  clock_gettime(clock, &used);
  return Duration::FromTimespec(used).ToSecond();
}

// Records one thread's share of the load, for each of the stages in turn.
// Returns the CPU seconds that this took.
double RecordShareOfLoad(const Load& load, const std::vector<FlowIds>& stages) {
  const double cpu_before = CpuSeconds(CLOCK_THREAD_CPUTIME_ID);
  RateOption every_tick;
  every_tick.missed_ticks = MissedTickPolicy::kCatchUp;
  Rate rate(Duration::FromSeconds(1) / load.bursts_per_second, every_tick);
  const bool is_flow = load.calls == Load::Calls::kRecordMessage;
  const int64_t calls = load.events_per_second / load.bursts_per_second /
                        load.threads / (is_flow ? kEventsPerMessage : 1);
  uint64_t seq = 1;
  auto stage = stages.begin();
  for (int burst = 0; burst < load.seconds * load.bursts_per_second;
       ++burst, rate.Sleep()) {
    for (int64_t i = 0; i < calls; ++i) {
      if (is_flow) {
        RecordMessage(*stage, seq);
      } else {
        PerfEventCache::Instance()->AddTransportEvent(event::TransPerf::SEND,
                                                      stage->input, seq);
      }
      if (++stage == stages.end()) {
        stage = stages.begin();
        ++seq;
      }
    }
  }
  return CpuSeconds(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
}

std::vector<double> MeasureLoadHere(const Load& load) {
  std::vector<FlowIds> stages;
  for (int i = 0; i < load.channels; ++i) {
    stages.emplace_back(i);
  }
  PerfEventCache* const cache = PerfEventCache::Instance();
  cache->SetRecording(true);  // This opens the child's trace.

  const double cpu_before = CpuSeconds(CLOCK_PROCESS_CPUTIME_ID);
  const Time began = Time::MonoTime();
  std::vector<double> callers(load.threads);
  std::vector<std::thread> threads;
  for (double& cpu : callers) {
    threads.emplace_back([&] { cpu = RecordShareOfLoad(load, stages); });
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
  const std::filesystem::path path = cache->PerfFile();
  // The opening and closing stamps are lines, but not events.
  const uint64_t written = path.extension() == ".trace"
                               ? CountCompactEvents(path)
                               : CountLines(path) - 2;
  Require(written + cache->Counters().dropped ==
              static_cast<uint64_t>(load.events()),
          "written + dropped = offered");
  std::vector<double> figures(kFigures);
  figures[kDropped] = cache->Counters().dropped;
  figures[kIoPercent] = 100 * io_cpu / load.seconds;
  figures[kNsPerEvent] = 1e9 * io_cpu / written;
  figures[kPeakMib] = usage.ru_maxrss / 1024.0;
  figures[kBytes] = std::filesystem::file_size(path);
  std::filesystem::remove(path);
  return figures;
}

}  // namespace

FlowIds::FlowIds(int stage)
    : reader(event::TaskIdOf("reader_" + std::to_string(stage))),
      input(ChannelId(3 * stage)),
      second_input(ChannelId(3 * stage + 1)),
      output(ChannelId(3 * stage + 2)) {}

std::vector<double> MeasureInChild(
    size_t count, const std::function<std::vector<double>()>& measure) {
  const size_t size = count * sizeof(double);
  auto* const shared =
      static_cast<double*>(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const pid_t child = test_support::Spawn([&] {
    std::copy_n(measure().begin(), count, shared);
    _exit(0);
  });
  Require(test_support::WaitForExit(child) == 0,
          "the recording process succeeds");
  std::vector<double> figures(shared, shared + count);
  munmap(shared, size);
  return figures;
}

std::vector<double> MeasureLoad(const Load& load) {
  return MeasureInChild(kFigures, [&] { return MeasureLoadHere(load); });
}

uint64_t CountLines(const std::string& path) {
  return std::stoull(RunCommand({"wc", "-l", path}).output);
}

uint64_t CountCompactEvents(const std::string& path) {
  const std::string bytes = test_support::ReadFile(path);
  return event::CompactEncoder::CountEvents({bytes.data(), bytes.size()});
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
