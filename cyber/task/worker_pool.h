#ifndef CYBER_TASK_WORKER_POOL_H_
#define CYBER_TASK_WORKER_POOL_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace apollo {
namespace cyber {

// Runs jobs on a fixed number of threads, in the order of posting. The queue
// has no limit. Thread-safe.
class WorkerPool {
 public:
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
    std::thread thread;
  };

  void Work(Worker* worker);

  std::mutex mutex_;
  std::deque<std::function<void()>> jobs_;
  // This is a stack, because the worker that went idle last has the warmest
  // cache.
  std::vector<Worker*> idle_;
  bool closed_ = false;
  // Only the destructor ends the threads, since only it can join them.
  bool ending_ = false;
  std::vector<Worker> workers_;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TASK_WORKER_POOL_H_
