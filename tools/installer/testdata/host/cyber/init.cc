#include "cyber/init.h"

#include "cyber/scheduler/scheduler_factory.h"
#include "cyber/state.h"

namespace apollo {
namespace cyber {

static void SetState(State /*state*/) {}

bool Init(const char* /*program*/) {
  scheduler::Instance()->SetInnerThreadAttr("async_log", nullptr);
  SetState(STATE_INITIALIZED);
  return true;
}

}  // namespace cyber
}  // namespace apollo
