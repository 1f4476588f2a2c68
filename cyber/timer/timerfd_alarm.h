#ifndef CYBER_TIMER_TIMERFD_ALARM_H_
#define CYBER_TIMER_TIMERFD_ALARM_H_

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "cyber/timer/timer_host.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Implements Alarm with one thread that waits in epoll on one timerfd. Setting
// the alarm does not wake the thread, and a timerfd has no timer slack.
//
// Setting and waiting fail only if the program has closed the alarm's
// descriptors. The alarm then says so on stderr and never expires again. Calls
// of Set() must not overlap.
class TimerfdAlarm final : public Alarm {
 public:
  // Throws std::system_error if the process is out of threads or descriptors.
  explicit TimerfdAlarm(std::function<void()> on_expiry);
  ~TimerfdAlarm() override;

  std::thread* thread() { return &thread_; }

  void Set(Time when) override;
  void CloseInChild() override;

 private:
  class Descriptor {
   public:
    // `fd` is the result of the system call named `call`. Throws
    // std::system_error if it is negative.
    Descriptor(int fd, const char* call);
    ~Descriptor() { Close(); }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    int get() const { return fd_; }
    void Close();

   private:
    int fd_;
  };

  // Returns false, with the cause in errno, if the timerfd cannot be set.
  bool Arm(Time when);

  Descriptor timer_;
  Descriptor epoll_;
  bool has_reported_failure_ = false;
  // The thread shares this flag, because it outlives an alarm that cannot wake
  // it.
  const std::shared_ptr<std::atomic<bool>> closing_ =
      std::make_shared<std::atomic<bool>>(false);
  std::thread thread_;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMERFD_ALARM_H_
