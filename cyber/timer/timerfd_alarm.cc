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

#include "cyber/time/report_to_stderr.h"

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

// This avoids glog, because the caller may hold the timer manager's lock, and a
// log sink may use a timer.
void ReportFailureOf(const std::string& call, int error) {
  time_internal::ReportToStderr(time_internal::kTimePrefix,
                                "No timer will fire again: " + call + ": " +
                                    std::generic_category().message(error));
}

void WaitForExpiries(int epoll_fd, const std::function<void()>& on_expiry,
                     const std::shared_ptr<std::atomic<bool>>& closing) {
  while (!*closing) {
    epoll_event event;
    if (epoll_wait(epoll_fd, &event, 1, -1) > 0) {
      on_expiry();
    } else if (errno != EINTR) {
      ReportFailureOf("epoll_wait", errno);
      return;
    }
  }
}

}  // namespace

TimerfdAlarm::Descriptor::Descriptor(int fd, const char* call)
    : fd_(Checked(fd, call)) {}

void TimerfdAlarm::Descriptor::Close() { close(std::exchange(fd_, -1)); }

TimerfdAlarm::TimerfdAlarm(std::function<void()> on_expiry)
    : timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create"),
      epoll_(epoll_create1(EPOLL_CLOEXEC), "epoll_create1") {
  // The event is edge-triggered, so an expiry needs no read().
  epoll_event event{EPOLLIN | EPOLLET, {}};
  Checked(epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, timer_.get(), &event),
          "epoll_ctl");
  thread_ = std::thread(WaitForExpiries, epoll_.get(), std::move(on_expiry),
                        closing_);
  pthread_setname_np(thread_.native_handle(), "timer");
}

TimerfdAlarm::~TimerfdAlarm() {
  *closing_ = true;
  // A time in the past wakes the thread at once.
  if (Arm(Time())) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void TimerfdAlarm::Set(Time when) {
  if (!Arm(when) && !std::exchange(has_reported_failure_, true)) {
    ReportFailureOf("timerfd_settime", errno);
  }
}

bool TimerfdAlarm::Arm(Time when) {
  // A setting of zero disarms a timerfd, so the earliest usable time is 1 ns.
  itimerspec setting{};
  if (when != Time::MAX) {
    setting.it_value = std::max(when, Time(1)).ToTimespec();
  }
  return timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr) ==
         0;
}

void TimerfdAlarm::CloseInChild() {
  timer_.Close();
  epoll_.Close();
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
