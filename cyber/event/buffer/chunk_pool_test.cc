#include "cyber/event/buffer/chunk_pool.h"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/in_memory_recorder.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

TEST(ChunkPoolTest, OneThreadCanFillItAndThenDrops) {
  InMemoryRecorder recorder;
  ThreadWriter writer = recorder.NewWriter();
  for (uint64_t seq = 0; seq < recorder.capacity() + 25; ++seq) {
    writer.Append(Message(1, seq), 10, nullptr);
  }
  EXPECT_GT(recorder.backlog.notifications(), 0u);
  recorder.DrainUpTo(100);
  writer.Append(Message(1, recorder.capacity()), 110, nullptr);
  recorder.DrainUpTo(200);
  EXPECT_EQ(recorder.Seqs(), CountTo(recorder.capacity() + 1));
  EXPECT_EQ(recorder.dropped(), 25u);
}

TEST(ChunkPoolTest, ThreadsThatEndHandTheirChunksOn) {
  InMemoryRecorder recorder;
  uint64_t seq = 0;
  for (uint64_t pass = 1; pass <= 3; ++pass) {
    while (seq < pass * recorder.capacity()) {
      ThreadWriter writer = recorder.NewWriter();
      writer.Append(Message(1, seq++), pass * 100 - 1, nullptr);
      writer.Detach();
    }
    recorder.DrainUpTo(pass * 100);
  }
  EXPECT_EQ(recorder.Seqs(), CountTo(seq));
  EXPECT_EQ(recorder.dropped(), 0u);
}

TEST(ChunkPoolTest, AStalledDrainCostsABlockingWriterOneWait) {
  InMemoryRecorder recorder(16, std::chrono::milliseconds(10));
  ThreadWriter writer = recorder.NewWriter();
  for (uint64_t seq = 0; seq < recorder.capacity() + 1; ++seq) {
    writer.Append(Message(1, seq), 10, nullptr);
  }
  const uint32_t notifications =
      recorder.backlog.notifications();  // Each wait notifies once.
  writer.Append(Message(1, 0), 10, nullptr);
  EXPECT_EQ(recorder.backlog.notifications(), notifications);
  recorder.DrainUpTo(100);
  EXPECT_EQ(recorder.dropped(), 2u);
}

// Has room for a given number of pages.
class FakeBacking final : public PoolBacking {
 public:
  bool Reserve(void*, Need need) override {
    ++requests;
    const bool has_room = pages < (need == Need::kBasic ? basic_room : room);
    pages += has_room;
    return has_room;
  }
  void Discard(void*) override { --pages; }

  int room = 0;
  int basic_room = 0;
  int pages = 0;
  int requests = 0;
};

TEST(ChunkPoolTest, GrowsWhileThereIsRoomAndShrinksWhenIdle) {
  FakeBacking backing;
  backing.room = 100;
  InMemoryRecorder recorder(512, {}, TraceFormat::kText, &backing);
  ThreadWriter writer = recorder.NewWriter();
  const uint64_t capacity = (PoolView::kInitialChunks + 100) * Chunk::kCapacity;
  for (uint64_t seq = 0; seq < capacity + 25; ++seq) {
    writer.Append(Message(1, seq), 10, nullptr);
  }
  EXPECT_TRUE(recorder.chunks.is_cramped());
  EXPECT_EQ(backing.requests, 101);  // It is refused only once.
  recorder.DrainUpTo(100);
  EXPECT_EQ(recorder.Seqs(), CountTo(capacity));
  EXPECT_EQ(recorder.dropped(), 25u);

  recorder.chunks.Shrink();
  EXPECT_EQ(backing.pages, 100);
  for (uint64_t pass = 1; pass <= 100; ++pass) {
    recorder.DrainUpTo(100 + pass);
    recorder.chunks.Shrink();
  }
  EXPECT_EQ(backing.pages, 0);

  for (uint64_t seq = capacity; seq < 2 * capacity; ++seq) {
    writer.Append(Message(1, seq), 300, nullptr);
  }
  recorder.DrainUpTo(400);
  EXPECT_EQ(recorder.Seqs(), CountTo(2 * capacity));
}

TEST(ChunkPoolTest, EachThreadGetsChunksWhereABurstWouldNot) {
  FakeBacking backing;
  backing.basic_room = 1000;
  InMemoryRecorder recorder(1024, {}, TraceFormat::kText, &backing);
  std::vector<ThreadWriter> writers(200);
  uint64_t ticks = 10;
  for (ThreadWriter& writer : writers) {
    writer = recorder.NewWriter();
    for (uint64_t seq = 0; seq < 200; ++seq) {
      writer.Append(Message(1, seq), ticks, nullptr);
    }
    recorder.DrainUpTo(++ticks);
  }
  EXPECT_EQ(recorder.dropped(), 0u);
  EXPECT_GT(backing.pages, 0);
}

TEST(ChunkPoolTest, NamesThatFindNoRoomAreRecordedAllTheSame) {
  FakeBacking backing;
  InMemoryRecorder recorder(512, {}, TraceFormat::kText, &backing);
  ThreadWriter writer = recorder.NewWriter();
  constexpr uint64_t kNames = PoolView::kInitialNameBytes / kNameBlockBytes + 9;
  for (uint64_t id = 0; id < kNames; ++id) {
    writer.Append(Message(id, id), 10, nullptr);
  }
  recorder.DrainUpTo(100);
  EXPECT_EQ(recorder.Lines().back().name, "/ch" + std::to_string(kNames - 1));
  EXPECT_EQ(recorder.pool.names()[PoolView::kInitialNameBytes + 1], '\0');
}

// Four threads race a drain on a tiny pool, and replace their writers from time
// to time. Returns how many events were dropped.
uint64_t RaceTheDrain(std::chrono::nanoseconds max_wait) {
  constexpr int kThreads = 4;
  constexpr uint64_t kEach = 10000;
  InMemoryRecorder recorder(16, max_wait);
  std::atomic<uint64_t> ticks{2};
  std::atomic<int> running{kThreads};
  OnThreads(kThreads + 1, [&](int thread) {
    if (thread == kThreads) {
      while (running > 0) {
        recorder.DrainUpTo(++ticks);
        recorder.backlog.WaitForNotification(recorder.backlog.notifications(),
                                             std::chrono::microseconds(50));
      }
      return;
    }
    ThreadWriter writer = recorder.NewWriter();
    for (uint64_t seq = 1; seq <= kEach; ++seq) {
      if (seq % 1000 == 0) {
        writer.Detach();
        writer = recorder.NewWriter();
      }
      const EventArgs event = Message(thread * 100 + seq / 1000, seq);
      if (!writer.TryAppend(event, ++ticks)) {
        writer.Append(event, ++ticks, nullptr);
      }
    }
    writer.Detach();
    --running;
  });
  recorder.DrainUpTo(++ticks);

  const std::vector<InMemoryRecorder::Line> lines = recorder.Lines();
  std::vector<uint64_t> last_seq(kThreads * 100);
  uint64_t last_ticks = 0;
  for (const InMemoryRecorder::Line& line : lines) {
    uint64_t& last = last_seq.at(std::stoul(line.name.substr(3)));
    EXPECT_LT(last, line.seq);
    EXPECT_LE(last_ticks, line.ticks);
    last = line.seq;
    last_ticks = line.ticks;
  }
  EXPECT_EQ(lines.size(), recorder.drain.written());
  EXPECT_EQ(lines.size() + recorder.dropped(), kThreads * kEach);
  return recorder.dropped();
}

TEST(ChunkPoolTest, WrittenPlusDroppedIsOffered) { RaceTheDrain({}); }

TEST(ChunkPoolTest, BlockingLosesNothing) {
  EXPECT_EQ(RaceTheDrain(std::chrono::minutes(1)), 0u);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
