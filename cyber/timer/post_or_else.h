#ifndef CYBER_TIMER_POST_OR_ELSE_H_
#define CYBER_TIMER_POST_OR_ELSE_H_

#include <functional>
#include <memory>
#include <utility>

#include "cyber/timer/timer_host.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Posts `job`. If the host destroys the job without running it, `on_drop` is
// called instead, possibly before this function returns.
template <typename Job, typename OnDrop>
void PostOrElse(TimerHost* host, Job job, OnDrop on_drop) {
  struct DropGuard {
    explicit DropGuard(OnDrop handler) : on_drop(std::move(handler)) {}
    ~DropGuard() {
      if (!called) {
        on_drop();
      }
    }
    OnDrop on_drop;
    bool called = false;
  };
  host->Post([job, guard = std::make_shared<DropGuard>(std::move(on_drop))] {
    guard->called = true;
    job();
  });
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_POST_OR_ELSE_H_
