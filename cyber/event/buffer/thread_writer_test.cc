#include "cyber/event/buffer/thread_writer.h"

#include <cstdint>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/in_memory_recorder.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

TEST(ThreadWriterTest, TheFastPathNeedsAKnownNameAndAChunk) {
  InMemoryRecorder recorder;
  EXPECT_FALSE(ThreadWriter().TryAppend(Message(1, 9), 10));
  ThreadWriter writer = recorder.NewWriter();
  EXPECT_FALSE(writer.TryAppend(Message(1, 9), 10));
  writer.Append(Message(1, 0), 10, nullptr);
  EXPECT_FALSE(writer.TryAppend(Message(2, 9), 10));
  uint64_t seq = 1;
  while (writer.TryAppend(Message(1, seq), 10)) {
    ++seq;
  }
  recorder.DrainUpTo(100);
  EXPECT_EQ(recorder.Seqs(), CountTo(Chunk::kCapacity));
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
