#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <thread>
#include <utility>

#include "cyber/croutine/croutine.h"
#include "cyber/scheduler/scheduler_factory.h"

namespace apollo {
namespace cyber {

template <typename F, typename... Args>
auto Async(F&& f, Args&&... args) {
  auto call = std::bind(std::forward<F>(f), std::forward<Args>(args)...);
  std::packaged_task<decltype(call())()> task(std::move(call));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

inline void Yield() { std::this_thread::yield(); }

template <typename Rep, typename Period>
void SleepFor(const std::chrono::duration<Rep, Period>& time) {
  std::this_thread::sleep_for(time);
}

inline void USleep(useconds_t us) { SleepFor(std::chrono::microseconds(us)); }

}  // namespace cyber
}  // namespace apollo
