#include "cyber/scheduler/scheduler_factory.h"

#include <thread>

#include "cyber/event/os/own_thread.h"

namespace apollo {
namespace cyber {
namespace scheduler {

namespace {

// The priority makes this run before static initialisers, which may start a
// timer or the recorder.
__attribute__((constructor(101))) void ConfigureOwnThreads() {
  event::SetThreadConfigurer([](const char* name, std::thread* thread) {
    Instance()->SetProcessLevelCpuset(thread);
    Instance()->SetInnerThreadAttr(name, thread);
  });
}

}  // namespace

Scheduler* Instance() {
  static auto* const scheduler =
      new Scheduler(common::GlobalData::Instance()->Config().scheduler_conf());
  return scheduler;
}

}  // namespace scheduler
}  // namespace cyber
}  // namespace apollo
