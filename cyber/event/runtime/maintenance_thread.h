#ifndef CYBER_EVENT_RUNTIME_MAINTENANCE_THREAD_H_
#define CYBER_EVENT_RUNTIME_MAINTENANCE_THREAD_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

#include "cyber/event/format/part_info.h"
#include "cyber/event/os/background_thread.h"
#include "cyber/event/os/doorbell.h"
#include "cyber/event/output/retention.h"

namespace apollo {
namespace cyber {
namespace event {

// Does the slow chores on a thread of its own, so that the IO thread never
// falls behind over them: recovers what dead processes left, then deletes
// expired parts. With no limit on files, the thread ends after the first.
class MaintenanceThread {
 public:
  MaintenanceThread(const RunInfo& run, std::string pool_directory,
                    const Retention& retention);
  ~MaintenanceThread() { Stop(); }

  void Start();

  // The run's parts before `number` are finished. From one thread.
  void SetCurrentPart(uint64_t number);

  // Lets the thread end, once it has done all that is due.
  void Stop();
  bool Join(std::chrono::steady_clock::time_point deadline) {
    return thread_.Join(deadline);
  }

 private:
  void Run();

  const RunInfo run_;
  const std::string pool_directory_;
  const Retention retention_;

  std::atomic<uint64_t> current_part_{0};
  std::atomic<bool> stopping_{false};
  Doorbell work_;
  BackgroundThread thread_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_MAINTENANCE_THREAD_H_
