#include "cyber/event/buffer/chunk_stack.h"

#include <atomic>
#include <cstdint>
#include <set>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/in_memory_recorder.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

TEST(ChunkStackTest, GivesEachChunkToOneThreadAtATime) {
  InMemoryRecorder recorder;
  ChunkStack stack(recorder.pool);
  for (int i = 0; i < 3; ++i) {
    stack.Push(&recorder.pool.chunks()[i]);
  }
  std::atomic<uint64_t> pops{0};
  OnThreads(4, [&](int) {
    for (int i = 0; i < 20000; ++i) {
      if (Chunk* const chunk = stack.Pop()) {
        // This is not atomic, so two holders at once would lose counts.
        ++chunk->sequence;
        ++pops;
        stack.Push(chunk);
      }
    }
  });
  std::vector<Chunk*> left;
  stack.PopAll(&left);
  ASSERT_EQ(std::set<Chunk*>(left.begin(), left.end()).size(), 3u);
  EXPECT_EQ(left[0]->sequence + left[1]->sequence + left[2]->sequence, pops);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
