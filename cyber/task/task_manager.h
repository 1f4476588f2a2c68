#ifndef CYBER_TASK_TASK_MANAGER_H_
#define CYBER_TASK_TASK_MANAGER_H_

#include <atomic>
#include <functional>
#include <mutex>

#include "cyber/common/macros.h"

namespace apollo {
namespace cyber {

class WorkerPool;

// Owns the pool of threads behind Async(). The threads start with the first
// job, and a forked child starts its own. Thread-safe.
class TaskManager {
 public:
  void Post(std::function<void()> job);

  // Drops the jobs that have not begun, and all later ones. Does not wait.
  void Shutdown();

 private:
  WorkerPool* Pool();

  std::mutex creation_mutex_;
  std::atomic<WorkerPool*> pool_{nullptr};
  // A forked child can neither use nor destroy its parent's pool. This pointer
  // keeps leak checkers from reporting it.
  WorkerPool* parents_pool_ = nullptr;

  DECLARE_SINGLETON(TaskManager)
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TASK_TASK_MANAGER_H_
