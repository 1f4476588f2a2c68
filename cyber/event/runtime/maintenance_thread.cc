#include "cyber/event/runtime/maintenance_thread.h"

#include <algorithm>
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

void MaintenanceThread::Start(std::chrono::steady_clock::time_point deadline) {
  // Users see the name in tools such as top, so it must not change.
  if (!thread_.Start("perf_janitor", [this] { Run(); })) {
    ReportToStderr(
        kRecorderPrefix,
        "cannot start a thread; old traces are neither recovered nor deleted");
    return;
  }
  tidied_.WaitFor(deadline - std::chrono::steady_clock::now(),
                  [this] { return has_tidied_.load(); });
}

void MaintenanceThread::SetCurrentPart(uint64_t number) {
  if (parts_begun_.exchange(number + 1) != number + 1) {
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
  // Other programs fill the directory too, and do not tell us.
  const std::chrono::seconds interval(
      retention_.max_directory_bytes != 0 ? 5 : 3600);
  PartPruner pruner(run_, retention_);
  bool has_warned = false;
  uint64_t pruned_at = UINT64_MAX;
  for (;;) {
    const uint32_t seen = work_.notifications();
    const bool is_last = stopping_ || !retention_.is_limited();
    const uint64_t begun = parts_begun_;
    if (std::exchange(pruned_at, begun) != begun || is_last) {
      pruner.LimitProgram(std::max<uint64_t>(begun, 1) - 1);
    }
    if (!pruner.LimitDirectory() && !std::exchange(has_warned, true)) {
      ReportToStderr(kRecorderPrefix,
                     std::string(run_.directory) +
                         " stays above max_dir_mb, because the rest of its "
                         "traces are being written or cannot be deleted");
    }
    has_tidied_ = true;
    tidied_.NotifyAll();
    if (is_last) {
      return;
    }
    work_.WaitForNotification(seen, interval);
    // Another process may have crashed meanwhile. Its parts count towards the
    // limits, so finish them before the next pruning.
    Recover(run_.directory, pool_directory_);
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
