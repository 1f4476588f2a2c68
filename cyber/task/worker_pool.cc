#include "cyber/task/worker_pool.h"

#include <utility>

#include "cyber/event/os/own_thread.h"

namespace apollo {
namespace cyber {

WorkerPool::WorkerPool(unsigned size) : workers_(size) {
  try {
    for (Worker& worker : workers_) {
      worker.thread =
          event::StartOwnThread("async", event::ThreadKind::kForeground,
                                [this, &worker] { Work(&worker); });
    }
  } catch (...) {
    EndThreads();
    throw;
  }
}

WorkerPool::~WorkerPool() {
  Close();
  EndThreads();
}

void WorkerPool::EndThreads() {
  std::unique_lock<std::mutex> lock(mutex_);
  ending_ = true;
  lock.unlock();
  for (Worker& worker : workers_) {
    worker.wake.notify_one();
    if (worker.thread.joinable()) {
      worker.thread.join();
    }
  }
}

void WorkerPool::Post(std::function<void()> job) {
  std::unique_lock<std::mutex> lock(mutex_);
  if (closed_) {
    return;
  }
  jobs_.push_back(std::move(job));
  if (!idle_.empty()) {
    Worker* const worker = idle_.back();
    idle_.pop_back();
    worker->idle = false;
    worker->mark.Set(false);
    lock.unlock();
    worker->wake.notify_one();
  }
}

void WorkerPool::Close() {
  std::deque<std::function<void()>> dropped;  // They are destroyed unlocked.
  std::lock_guard<std::mutex> lock(mutex_);
  closed_ = true;
  dropped.swap(jobs_);
}

void WorkerPool::Work(Worker* worker) {
  std::unique_lock<std::mutex> lock(mutex_);
  while (!ending_) {
    if (jobs_.empty()) {
      worker->idle = true;
      worker->mark.Set(true);
      idle_.push_back(worker);
      worker->wake.wait(lock, [&] { return !worker->idle || ending_; });
      continue;
    }
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
  }
  worker->mark.Set(false);
}

}  // namespace cyber
}  // namespace apollo
