#include "cyber/timer/timerfd_alarm.h"

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "cyber/time/logging.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

namespace {

int Checked(int result, const char* call) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), call);
  }
  return result;
}

}  // namespace

TimerfdAlarm::Descriptor::Descriptor(int fd, const char* call)
    : fd_(Checked(fd, call)) {}

void TimerfdAlarm::Descriptor::Close() { close(std::exchange(fd_, -1)); }

TimerfdAlarm::TimerfdAlarm(std::function<void()> ring)
    : ring_(std::move(ring)),
      timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create"),
      epoll_(epoll_create1(EPOLL_CLOEXEC), "epoll_create1") {
  // Edge-triggered, so that an expiry needs no read().
  epoll_event event{EPOLLIN | EPOLLET, {}};
  Checked(epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, timer_.get(), &event),
          "epoll_ctl");
  thread_ = std::thread(&TimerfdAlarm::Listen, this);
  pthread_setname_np(thread_.native_handle(), "timer");
}

TimerfdAlarm::~TimerfdAlarm() {
  closing_ = true;
  Set(Time());
  thread_.join();
}

void TimerfdAlarm::Set(Time when) {
  itimerspec setting{};  // All zeros disarm it.
  if (when != Time::MAX) {
    setting.it_value = std::max(when, Time(1)).ToTimespec();
  }
  timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
}

void TimerfdAlarm::Disown() {
  timer_.Close();
  epoll_.Close();
}

void TimerfdAlarm::Listen() {
  while (!closing_) {
    epoll_event event;
    if (epoll_wait(epoll_.get(), &event, 1, -1) > 0) {
      ring_();
    } else if (errno != EINTR) {
      time_internal::LogError("No timer will fire again: epoll_wait: " +
                              std::generic_category().message(errno));
      return;
    }
  }
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
