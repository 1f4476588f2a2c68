#ifndef CYBER_EVENT_RUNTIME_MAINTENANCE_THREAD_H_
#define CYBER_EVENT_RUNTIME_MAINTENANCE_THREAD_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

#include "cyber/event/format/part_info.h"
#include "cyber/event/os/background_thread.h"
#include "cyber/event/output/retention.h"
#include "cyber/time/wakeup.h"

namespace apollo {
namespace cyber {
namespace event {

// Does slow file work on a separate thread, so that it cannot delay the IO
// thread. It recovers the traces of dead processes and deletes expired parts,
// at first, whenever a new part begins, and every few seconds if the directory
// has a limit. If nothing limits the parts, the thread ends after its first
// round.
class MaintenanceThread {
 public:
  MaintenanceThread(const RunInfo& run, std::string pool_directory,
                    const Retention& retention);
  ~MaintenanceThread() { Stop(); }

  // Returns once the first round is done, or at `deadline`.
  void Start(std::chrono::steady_clock::time_point deadline);

  // Reports that this run's part `number` has begun, and those before it are
  // finished. Only the IO thread calls this.
  void SetCurrentPart(uint64_t number);

  // Asks the thread to end after its pending work. It does not wait.
  void Stop();
  // Returns false if the thread is still running at `deadline`.
  bool Join(std::chrono::steady_clock::time_point deadline) {
    return thread_.Join(deadline);
  }

 private:
  void Run();

  const RunInfo run_;
  const std::string pool_directory_;
  const Retention retention_;

  std::atomic<uint64_t> parts_begun_{0};
  std::atomic<bool> has_tidied_{false};
  time_internal::Wakeup tidied_;
  std::atomic<bool> stopping_{false};
  time_internal::Wakeup work_;
  BackgroundThread thread_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_MAINTENANCE_THREAD_H_
