#include "cyber/task/task_manager.h"

#include <pthread.h>

#include <utility>

#include "cyber/scheduler/scheduler_factory.h"
#include "cyber/task/worker_pool.h"

namespace apollo {
namespace cyber {

TaskManager::TaskManager() {
  pthread_atfork([] { Instance()->creation_mutex_.lock(); },
                 [] { Instance()->creation_mutex_.unlock(); },
                 [] {
                   TaskManager* const self = Instance();
                   self->parents_pool_ = self->pool_.exchange(nullptr);
                   self->creation_mutex_.unlock();
                 });
}

void TaskManager::Post(std::function<void()> job) {
  Pool()->Post(std::move(job));
}

void TaskManager::Shutdown() { Pool()->Close(); }

WorkerPool* TaskManager::Pool() {
  if (pool_ == nullptr) {
    std::lock_guard<std::mutex> lock(creation_mutex_);
    if (pool_ == nullptr) {
      pool_ = new WorkerPool(scheduler::Instance()->TaskPoolSize());
    }
  }
  return pool_;
}

}  // namespace cyber
}  // namespace apollo
