#ifndef CYBER_TASK_TASK_H_
#define CYBER_TASK_TASK_H_

#include <unistd.h>

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <utility>

#include "cyber/common/global_data.h"
#include "cyber/event/perf_flow.h"
#include "cyber/scheduler/scheduler_factory.h"
#include "cyber/task/task_manager.h"

namespace apollo {
namespace cyber {

// Calls `function(args...)` on the process's pool of threads. The future holds
// the result or the exception. After TaskManager::CleanUp() the call is
// dropped, and the future reports broken_promise. In a trace, what the call
// sends has the causes of the work that called Async().
//
// In simulation mode each call has its own thread, and the future's destructor
// waits for it.
template <typename Function, typename... Args>
auto Async(Function&& function, Args&&... args) {
  auto call = event::WithCauses(
      std::bind(std::forward<Function>(function), std::forward<Args>(args)...));
  if (!common::GlobalData::Instance()->IsRealityMode()) {
    return std::async(std::launch::async, std::move(call));
  }
  auto task =
      std::make_shared<std::packaged_task<decltype(call())()>>(std::move(call));
  auto result = task->get_future();
  TaskManager::Instance()->Post([task = std::move(task)] { (*task)(); });
  return result;
}

// In a fork these suspend only the calling coroutine. Here they suspend the
// thread.
inline void Yield() { std::this_thread::yield(); }

template <typename Rep, typename Period>
void SleepFor(const std::chrono::duration<Rep, Period>& duration) {
  std::this_thread::sleep_for(duration);
}

inline void USleep(useconds_t microseconds) {
  SleepFor(std::chrono::microseconds(microseconds));
}

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TASK_TASK_H_
