#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "glog/logging.h"

#include "cyber/benchmarks/harness.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/faults/trial_process.h"
#include "cyber/faults/trials.h"
#include "cyber/testing/subprocess.h"
#include "cyber/time/rate.h"

namespace apollo {
namespace cyber {
namespace faults {
namespace {

namespace fs = std::filesystem;
using benchmarks::Format;
using benchmarks::Require;
using test_support::Spawn;

constexpr int kPartMib = 32;
constexpr int kParts = 4;

// Returns the field with this label in /proc/self/status.
double ResidentMib(const std::string& label) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != label;) {
  }
  double kib = 0;
  Require(static_cast<bool>(status >> kib), "the kernel gives " + label);
  return kib / 1024;
}

// Tracks the highest use of each resource.
struct PeakUsage {
  void Sample(const fs::path& traces) {
    private_mib = std::max(private_mib, ResidentMib("RssAnon:"));
    buffer_mib = std::max(buffer_mib, ResidentMib("RssShmem:"));
    descriptors = std::max<double>(
        descriptors,
        std::distance(fs::directory_iterator("/proc/self/fd"), {}));
    double bytes = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(traces)) {
      std::error_code deleted_meanwhile;
      const uintmax_t size = file.file_size(deleted_meanwhile);
      bytes += deleted_meanwhile ? 0 : size;
    }
    disk_mib = std::max(disk_mib, bytes / (1 << 20));
  }

  double private_mib = 0;
  double buffer_mib = 0;
  double descriptors = 0;
  double disk_mib = 0;
};

void Soak(const TrialDirectory& trial_directory, int seconds) {
  trial_directory.UseInThisProcess();
  event::PerfEventCache* const cache = event::PerfEventCache::Instance();
  const uint64_t channel = common::GlobalData::RegisterChannel("/sensor/imu");
  // Late ticks are caught up, so their warnings do not matter.
  FLAGS_minloglevel = google::GLOG_ERROR;
  RateOption every_tick;
  every_tick.missed_ticks = MissedTickPolicy::kCatchUp;
  Rate rate(1000.0, every_tick);
  uint64_t seq = 0;
  PeakUsage halves[2];
  for (int second = 0; second < seconds; ++second) {
    for (int tick = 0; tick < 1000; ++tick, rate.Sleep()) {
      for (int i = 0; i < 1000; ++i) {
        cache->AddTransportEvent(event::TransPerf::SEND, channel, ++seq);
      }
    }
    halves[2 * second / seconds].Sample(trial_directory.traces());
  }
  cache->Flush();
  const event::PerfCounters counters = cache->Counters();

  benchmarks::Table table({"at most", "private MiB", "MiB of buffer",
                           "descriptors", "MiB on disk"});
  for (const PeakUsage& use : halves) {
    table.AddRow({&use == halves ? "first half" : "second half",
                  Format(use.private_mib), Format(use.buffer_mib),
                  Format(use.descriptors), Format(use.disk_mib)});
  }
  benchmarks::PrintMarkdown(table);
  std::printf("- %d s: %s written, %s dropped\n", seconds,
              std::to_string(counters.written).c_str(),
              std::to_string(counters.dropped).c_str());
  Require(counters.written == seq, "every event is written");
  // The buffer's size follows the delays of the IO thread, so it need not be
  // flat. If it leaked pages, it would fill up and events would be dropped.
  Require(halves[1].private_mib <= halves[0].private_mib + 1, "memory is flat");
  // A rotation briefly has a few more files open, and one more part on disk.
  Require(halves[1].descriptors <= halves[0].descriptors + 4,
          "descriptors are flat");
  Require(halves[1].disk_mib <= (kParts + 1) * kPartMib, "disk use is flat");
}

}  // namespace

void SoakTrial(Encoding format, int seconds) {
  if (seconds == 0) {
    std::printf("SKIPPED: --soak_seconds is 0.\n");
    return;
  }
  const TrialDirectory trial_directory(
      format, "max_file_mb: " + std::to_string(kPartMib) +
                  " max_files: " + std::to_string(kParts));
  Require(RequireExit(Spawn([&] { Soak(trial_directory, seconds); }),
                      std::chrono::seconds(seconds + 60)) == 0,
          "the program succeeds");
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
