#ifndef CYBER_TIME_WAKEUP_H_
#define CYBER_TIME_WAKEUP_H_

#include <atomic>
#include <cstdint>

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// Lets threads wait for news, or for a monotonic deadline. It stands in for
// std::condition_variable, whose timeouts follow the wall clock before GCC 10.
//
//   for (auto ticket = wakeup.Ticket(); !Ready(); ticket = wakeup.Ticket()) {
//     wakeup.Wait(ticket, deadline);
//   }
class Wakeup {
 public:
  // Acquire pairs with the release in NotifyAll(): whoever gets the new ticket
  // also sees the news.
  uint32_t Ticket() const {
    return notifications_.load(std::memory_order_acquire);
  }

  // Returns at the deadline, once NotifyAll() has been called since `ticket`
  // was taken, or on a signal.
  void Wait(uint32_t ticket, Time deadline);

  void NotifyAll();

 private:
  std::atomic<uint32_t> notifications_{0};
};

// Nothing announces shutdown, so open-ended waits look for it this often.
constexpr Duration kShutdownPoll = Duration::FromMilliseconds(20);

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_WAKEUP_H_
