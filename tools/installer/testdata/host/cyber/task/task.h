#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <thread>
#include <utility>

#include "cyber/croutine/croutine.h"
#include "cyber/scheduler/scheduler_factory.h"
#include "cyber/task/task_manager.h"

namespace apollo {
namespace cyber {

template <typename F, typename... Args>
auto Async(F&& f, Args&&... args) {
  return TaskManager::Instance()->Enqueue(
      std::bind(std::forward<F>(f), std::forward<Args>(args)...));
}

inline void Yield() {
  if (croutine::CRoutine::GetCurrentRoutine() != nullptr) {
    croutine::CRoutine::Yield(croutine::RoutineState::READY);
  }
}

template <typename Rep, typename Period>
void SleepFor(const std::chrono::duration<Rep, Period>& time) {
  std::this_thread::sleep_for(time);
}

inline void USleep(useconds_t us) { SleepFor(std::chrono::microseconds(us)); }

}  // namespace cyber
}  // namespace apollo
