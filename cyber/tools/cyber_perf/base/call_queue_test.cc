#include "cyber/tools/cyber_perf/base/call_queue.h"

#include <array>
#include <memory>
#include <thread>

#include "gtest/gtest.h"

namespace apollo::cyber::perf {
namespace {

TEST(CallQueueTest, CallsOfAnySizeComeInOrderOnAnotherThread) {
  constexpr int kCalls = 200'000;  // They fill all pages several times.
  int made = 0;
  int out_of_order = 0;
  std::thread::id maker;
  CallQueue queue;
  for (int i = 0; i < kCalls; i += 2) {
    queue.Post([&, i] { out_of_order += made++ != i ? 1 : 0; });
    queue.Post([&, large = std::array<int, 25>{i + 1}] {
      out_of_order += made++ != large[0] ? 1 : 0;
      maker = std::this_thread::get_id();
    });
  }
  queue.Finish();
  EXPECT_EQ(made, kCalls);
  EXPECT_EQ(out_of_order, 0);
  EXPECT_NE(maker, std::this_thread::get_id());
}

TEST(CallQueueTest, ACallIsMadeAndDestroyedEvenAfterAFinish) {
  const auto count = std::make_shared<int>(0);
  {
    CallQueue queue;
    queue.Post([count] { ++*count; });
    queue.Finish();
    queue.Post([count] { ++*count; });
  }
  EXPECT_EQ(*count, 2);
  EXPECT_EQ(count.use_count(), 1);
}

}  // namespace
}  // namespace apollo::cyber::perf
