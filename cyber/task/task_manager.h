#ifndef CYBER_TASK_TASK_MANAGER_H_
#define CYBER_TASK_TASK_MANAGER_H_

#include <atomic>
#include <functional>
#include <mutex>

#include "cyber/common/macros.h"

namespace apollo {
namespace cyber {

class WorkerPool;

// The process's pool, behind Async(). Its threads start with the first job, and
// so do those of a forked child. Thread-safe.
class TaskManager {
 public:
  void Post(std::function<void()> job);

  // Drops the jobs that have not begun, and all later ones. Does not wait.
  void Shutdown();

 private:
  WorkerPool* Pool();

  std::mutex creation_mutex_;
  std::atomic<WorkerPool*> pool_{nullptr};
  WorkerPool* parents_pool_ = nullptr;  // Its threads are gone: never touched.

  DECLARE_SINGLETON(TaskManager)
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TASK_TASK_MANAGER_H_
