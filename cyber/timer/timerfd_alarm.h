#ifndef CYBER_TIMER_TIMERFD_ALARM_H_
#define CYBER_TIMER_TIMERFD_ALARM_H_

#include <atomic>
#include <functional>
#include <thread>

#include "cyber/timer/timer_host.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// One thread, waiting in epoll on one timerfd. Setting the alarm does not wake
// the thread, and a timerfd has no timer slack.
class TimerfdAlarm final : public Alarm {
 public:
  // Throws std::system_error if the process is out of threads or descriptors.
  explicit TimerfdAlarm(std::function<void()> ring);
  ~TimerfdAlarm() override;

  std::thread* thread() { return &thread_; }

  void Set(Time when) override;
  void Disown() override;

 private:
  class Descriptor {
   public:
    // `fd` is the result of the system call `call`.
    Descriptor(int fd, const char* call);
    ~Descriptor() { Close(); }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    int get() const { return fd_; }
    void Close();

   private:
    int fd_;
  };

  void Listen();

  const std::function<void()> ring_;
  Descriptor timer_;
  Descriptor epoll_;
  std::atomic<bool> closing_{false};
  std::thread thread_;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMERFD_ALARM_H_
