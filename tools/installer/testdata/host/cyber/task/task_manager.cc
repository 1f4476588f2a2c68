#include "cyber/task/task_manager.h"

namespace apollo {
namespace cyber {

TaskManager::TaskManager() : task_queue_(new JobQueue) {
  task_queue_->Init(16);
  const auto drain = [this] {
    for (std::function<void()> job; task_queue_->Dequeue(&job); job = nullptr) {
      job();
    }
  };
  for (const char* name :
       {"/internal/task0", "/internal/task1", "/internal/task2"}) {
    pool_.push_back(scheduler::Instance()->CreateTask(drain, name));
  }
}

void TaskManager::WakeAll() {
  for (croutine::CRoutine* task : pool_) {
    scheduler::Instance()->NotifyTask(task);
  }
}

}  // namespace cyber
}  // namespace apollo
