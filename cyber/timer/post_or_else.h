#ifndef CYBER_TIMER_POST_OR_ELSE_H_
#define CYBER_TIMER_POST_OR_ELSE_H_

#include <functional>
#include <memory>
#include <utility>

#include "cyber/timer/timer_host.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Posts `job`. If the host destroys it uncalled, that calls `on_drop` instead,
// perhaps before this returns.
template <typename Job, typename OnDrop>
void PostOrElse(TimerHost* host, Job job, OnDrop on_drop) {
  struct Receipt {
    explicit Receipt(OnDrop handler) : on_drop(std::move(handler)) {}
    ~Receipt() {
      if (!called) {
        on_drop();
      }
    }
    OnDrop on_drop;
    bool called = false;
  };
  host->Post([job, receipt = std::make_shared<Receipt>(std::move(on_drop))] {
    receipt->called = true;
    job();
  });
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_POST_OR_ELSE_H_
