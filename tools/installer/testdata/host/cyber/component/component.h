#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "cyber/node/reader.h"
#include "cyber/timer/timer.h"

namespace apollo {
namespace cyber {

// Calls `proc` for each message on the first of its channels.
class Component {
 public:
  template <typename Proc, typename... Channels>
  Component(const std::string& name, Proc proc, Channels... channels) {
    Start(name, proc, Open(channels)...);
  }

 private:
  Inbox* Open(const std::string& channel) {
    inboxes_.emplace_back();
    ReceiverManager<transport::Message>::Instance()->Subscribe(
        channel, &inboxes_.back());
    return &inboxes_.back();
  }

  template <typename Proc, typename... Others>
  static void Start(const std::string& name, Proc proc, Inbox* trigger,
                    Others... others) {
    trigger->task = scheduler::Instance()->CreateTask(
        croutine::CreateRoutineFactory(proc, &trigger->queue,
                                       &others->queue...),
        name);
  }

  std::deque<Inbox> inboxes_;
};

struct TimerComponentConfig {
  const std::string& name() const { return node; }
  std::string node;
  uint32_t interval;
};

// It calls `proc` only once, so that a trace is the same in every run.
class TimerComponent {
 public:
  void Initialize(const TimerComponentConfig& settings,
                  const std::function<void()>& proc) {
    timer_.reset(new Timer(settings.interval, proc, true));
    timer_->Start();
  }

 private:
  std::unique_ptr<Timer> timer_;
};

}  // namespace cyber
}  // namespace apollo
