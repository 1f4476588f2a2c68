#include "cyber/event/runtime/maintenance_thread.h"

#include <utility>

#include "cyber/event/recovery.h"
#include "cyber/time/report_to_stderr.h"

namespace apollo {
namespace cyber {
namespace event {

using time_internal::kRecorderPrefix;
using time_internal::ReportToStderr;

MaintenanceThread::MaintenanceThread(const RunInfo& run,
                                     std::string pool_directory,
                                     const Retention& retention)
    : run_(run),
      pool_directory_(std::move(pool_directory)),
      retention_(retention) {}

void MaintenanceThread::Start() {
  // Users see the name in tools such as top, so it must not change.
  if (!thread_.Start("perf_janitor", [this] { Run(); })) {
    ReportToStderr(
        kRecorderPrefix,
        "cannot start a thread; old traces are neither recovered nor deleted");
  }
}

void MaintenanceThread::SetCurrentPart(uint64_t number) {
  if (current_part_.exchange(number) != number) {
    work_.NotifyAll();
  }
}

void MaintenanceThread::Stop() {
  stopping_ = true;
  work_.NotifyAll();
}

void MaintenanceThread::Run() {
  for (const Orphan& orphan : RecoverAndTidy(run_.directory, pool_directory_)) {
    if (!orphan.error.empty()) {
      ReportToStderr(kRecorderPrefix,
                     "cannot recover an earlier trace: " + orphan.error);
    }
  }
  if (retention_.max_files == 0) {
    return;
  }
  PartPruner pruner(run_, retention_);
  for (;;) {
    const uint32_t seen = work_.notifications();
    const bool is_last = stopping_;
    pruner.Prune(current_part_);
    if (is_last) {
      return;
    }
    work_.WaitForNotification(seen, std::chrono::hours(1));
    // Another process of this program may have crashed meanwhile. Its parts
    // count towards the limit, so finish them before the next pruning.
    Recover(run_.directory, pool_directory_);
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
