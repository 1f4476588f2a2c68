#include "cyber/state.h"

#include <csignal>

#include "gtest/gtest.h"

namespace apollo {
namespace cyber {

TEST(StateTest, PredicatesFollowTheState) {
  for (const State state : {STATE_UNINITIALIZED, STATE_INITIALIZED,
                            STATE_SHUTTING_DOWN, STATE_SHUTDOWN}) {
    SetState(state);
    EXPECT_EQ(GetState(), state);
    EXPECT_EQ(OK(), state == 1);
    EXPECT_EQ(IsShutdown(), state == 2 || state == 3);
  }
}

TEST(StateTest, AsyncShutdownReachesTheProgramsHandler) {
  SetState(STATE_INITIALIZED);
  std::signal(SIGINT, [](int) { SetState(STATE_SHUTTING_DOWN); });
  AsyncShutdown();
  WaitForShutdown();
  EXPECT_EQ(GetState(), STATE_SHUTTING_DOWN);
}

}  // namespace cyber
}  // namespace apollo
