#include "cyber/faults/driven_process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "cyber/benchmarks/harness.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/faults/event_stream.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/subprocess.h"

namespace apollo {
namespace cyber {
namespace faults {

namespace {

namespace fs = std::filesystem;
using benchmarks::Require;
using event::PerfEventCache;

// Puts a pipe in the place of the spare of this process's .meta file, and has
// the IO thread save that file. It blocks in opening the pipe.
void HangOwnDisk() {
  PerfEventCache* const cache = PerfEventCache::Instance();
  cache->Flush();
  fs::path spare = cache->PerfFile();
  spare.replace_filename('.' + spare.stem().string() + ".spare");
  Require(fs::remove(spare) && mkfifo(spare.c_str(), 0600) == 0 &&
              cache->Mark("the disk hangs"),
          "the disk can be made to hang");
}

}  // namespace

struct DrivenProcess::Orders {
  std::atomic<uint64_t> wanted;
  std::atomic<uint64_t> recorded;
  std::atomic<bool> hangs_disk;
};

DrivenProcess::DrivenProcess(const TrialDirectory& directory)
    : orders_(static_cast<Orders*>(mmap(nullptr, sizeof(Orders),
                                        PROT_READ | PROT_WRITE,
                                        MAP_SHARED | MAP_ANONYMOUS, -1, 0))),
      pid_(test_support::Spawn([&] { Obey(directory); })) {}

DrivenProcess::~DrivenProcess() {
  kill(pid_, SIGKILL);
  RequireExit(pid_);
  munmap(orders_, sizeof(Orders));
}

void DrivenProcess::Record(uint64_t events) const { orders_->wanted += events; }

void DrivenProcess::RecordWithHungDisk(uint64_t events) const {
  orders_->hangs_disk = true;
  Record(events);
}

void DrivenProcess::Await() const {
  Require(test_support::Eventually(
              [this] { return orders_->recorded == orders_->wanted; }),
          "a process records, with a crash-safe buffer");
}

void DrivenProcess::Obey(const TrialDirectory& directory) const {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  directory.UseInThisProcess();
  // The warnings of many processes would hide the figures.
  Require(std::freopen("/dev/null", "w", stderr) != nullptr &&
              PerfEventCache::Instance()->Counters().crash_safe,
          "the buffer is crash-safe");
  for (EventStream stream(0);; usleep(5000)) {
    const uint64_t wanted = orders_->wanted;
    if (orders_->hangs_disk.exchange(false)) {
      HangOwnDisk();
    }
    while (orders_->recorded < wanted) {
      orders_->recorded = stream.RecordNext();
    }
  }
}

void MendDisk(const TrialDirectory& directory) {
  for (const fs::path& path : fs::directory_iterator(directory.traces())) {
    if (fs::is_fifo(path)) {
      // A second name lets the pipe go before its writer is woken.
      const fs::path pipe = directory.traces() / "pipe";
      fs::rename(path, pipe);
      close(open(pipe.c_str(), O_RDONLY | O_NONBLOCK));
      fs::remove(pipe);
    }
  }
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
