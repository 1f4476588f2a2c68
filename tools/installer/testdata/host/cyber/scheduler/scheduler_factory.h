#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <string>
#include <thread>

#include "cyber/common/global_data.h"
#include "cyber/scheduler/policy/policies.h"

namespace apollo {
namespace cyber {
namespace scheduler {

// Tasks run only within RunUntilIdle(), one at a time.
class Scheduler {
 public:
  void SetInnerThreadAttr(const std::string&, std::thread*) {}

  CRoutine* CreateTask(const std::function<void()>& body,
                       const std::string& name) {
    tasks_.emplace_back(common::GlobalData::RegisterTaskName(name), -1, body);
    policy_.DispatchTask(&tasks_.back());
    return &tasks_.back();
  }

  void NotifyTask(CRoutine* task) { policy_.NotifyProcessor(task); }

  // Resumes the first task that is ready, on a new thread, and moves it last.
  void RunUntilIdle() {
    while (CRoutine* const task = policy_.pool.NextRoutine()) {
      std::thread([task] { task->Resume(); }).join();
      auto& queue = policy_.pool.queue;
      std::stable_partition(queue.begin(), queue.end(),
                            [task](CRoutine* other) { return other != task; });
    }
  }

 private:
  std::deque<CRoutine> tasks_;
  SchedulerClassic policy_;
};

inline Scheduler* Instance() {
  static Scheduler scheduler;
  return &scheduler;
}

}  // namespace scheduler
}  // namespace cyber
}  // namespace apollo
