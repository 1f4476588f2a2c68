#include "cyber/event/os/thread_pointer.h"

#include <memory>
#include <thread>

#include "gtest/gtest.h"

namespace apollo {
namespace cyber {
namespace event {
namespace recorder_internal {
namespace {

thread_local int variable;

TEST(ThreadPointerTest, OneThreadsOffsetFindsEveryThreadsCopy) {
  ptrdiff_t offset = 0;
  std::thread([&] { offset = FixedOffsetOf(&variable); }).join();
  ASSERT_NE(offset, 0);
  EXPECT_EQ(ThreadLocalAt<int>(offset), &variable);
  std::thread([&] { EXPECT_EQ(ThreadLocalAt<int>(offset), &variable); }).join();
}

// That is where the variables of a library from dlopen() usually are.
TEST(ThreadPointerTest, AVariableOnTheHeapHasNoFixedOffset) {
  std::thread([] {
    EXPECT_EQ(FixedOffsetOf(std::make_unique<int>().get()), 0);
  }).join();
}

}  // namespace
}  // namespace recorder_internal
}  // namespace event
}  // namespace cyber
}  // namespace apollo
