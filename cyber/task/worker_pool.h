#ifndef CYBER_TASK_WORKER_POOL_H_
#define CYBER_TASK_WORKER_POOL_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "cyber/event/os/daemon_mark.h"

namespace apollo {
namespace cyber {

// Runs jobs on a fixed number of threads, in the order of posting. The queue
// has no limit. Idle threads do not keep the process alive. Thread-safe.
class WorkerPool {
 public:
  // Throws std::system_error if the process is out of threads.
  explicit WorkerPool(unsigned size);
  // Waits for the jobs that are running.
  ~WorkerPool();

  // `job` must not throw.
  void Post(std::function<void()> job);

  // Drops the jobs that have not begun, and all later ones. Does not wait.
  void Close();

 private:
  struct Worker {
    std::condition_variable wake;
    bool idle = false;
    event::DaemonMark mark;  // It is set while the worker is idle.
    std::thread thread;
  };

  void Work(Worker* worker);
  void EndThreads();

  std::mutex mutex_;
  std::deque<std::function<void()>> jobs_;
  // This is a stack, because the worker that went idle last has the warmest
  // cache.
  std::vector<Worker*> idle_;
  bool closed_ = false;
  // Close() does not end the threads, since it cannot wait to join them.
  bool ending_ = false;
  std::vector<Worker> workers_;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TASK_WORKER_POOL_H_
