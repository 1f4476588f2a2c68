#pragma once

#include <string>
#include <thread>

namespace apollo {
namespace cyber {
namespace scheduler {

struct Scheduler {
  void SetInnerThreadAttr(const std::string&, std::thread*) {}
};

inline Scheduler* Instance() {
  static Scheduler scheduler;
  return &scheduler;
}

}  // namespace scheduler
}  // namespace cyber
}  // namespace apollo
