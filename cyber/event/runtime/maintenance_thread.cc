#include "cyber/event/runtime/maintenance_thread.h"

#include <utility>

#include "cyber/event/os/posix_file.h"
#include "cyber/event/recovery.h"

namespace apollo {
namespace cyber {
namespace event {

MaintenanceThread::MaintenanceThread(const RunInfo& run,
                                     std::string pool_directory,
                                     const Retention& retention)
    : run_(run),
      pool_directory_(std::move(pool_directory)),
      retention_(retention) {}

void MaintenanceThread::Start() {
  if (!thread_.Start("perf_janitor", [this] { Run(); })) {
    ReportToStderr(
        "cannot start a thread; old traces are neither recovered nor deleted");
  }
}

void MaintenanceThread::SetCurrentPart(uint64_t number) {
  if (current_part_.exchange(number) != number) {
    work_.Ring();
  }
}

void MaintenanceThread::Stop() {
  stopping_ = true;
  work_.Ring();
}

void MaintenanceThread::Run() {
  for (const Orphan& orphan : RecoverAndTidy(run_.directory, pool_directory_)) {
    if (!orphan.error.empty()) {
      ReportToStderr("cannot recover an earlier trace: " + orphan.error);
    }
  }
  if (retention_.max_files == 0) {
    return;
  }
  PartPruner pruner(run_, retention_);
  for (;;) {
    const uint32_t seen = work_.rings();
    const bool is_last = stopping_;
    pruner.Prune(current_part_);
    if (is_last) {
      return;
    }
    work_.WaitForRing(seen, std::chrono::hours(1));
    // A child or a twin may have crashed since, and its parts count too.
    Recover(run_.directory, pool_directory_);
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
