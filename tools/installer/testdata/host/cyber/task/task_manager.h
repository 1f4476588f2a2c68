#pragma once

#include <functional>
#include <future>
#include <memory>
#include <utility>
#include <vector>

#include "cyber/base/bounded_queue.h"
#include "cyber/common/macros.h"
#include "cyber/scheduler/scheduler_factory.h"

namespace apollo {
namespace cyber {

class TaskManager {
 public:
  template <typename Call>
  auto Enqueue(Call call) -> std::future<decltype(call())> {
    const auto job = std::make_shared<std::packaged_task<decltype(call())()>>(
        std::move(call));
    auto result = job->get_future();
    task_queue_->Enqueue([job] { (*job)(); });
    WakeAll();
    return result;
  }

  void WakeAll();

 private:
  using JobQueue = base::BoundedQueue<std::function<void()>>;

  const std::shared_ptr<JobQueue> task_queue_;
  std::vector<croutine::CRoutine*> pool_;

  DECLARE_SINGLETON(TaskManager)
};

}  // namespace cyber
}  // namespace apollo
