#include "cyber/event/output/drain.h"

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/in_memory_recorder.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

constexpr uint64_t kMs = 1000000;

using Ticks = std::vector<uint64_t>;

// Returns the committed beginnings and ends of pauses, as ticks.
Ticks PausesOf(const InMemoryRecorder& recorder) {
  Ticks ticks;
  for (const auto& pause :
       recorder.pool.header()->pause_checkpoint().list.spans) {
    ticks.push_back(pause.begin_ns - kStartNs);
    if (pause.end_ns != PauseList::kNoEnd) {
      ticks.push_back(pause.end_ns - kStartNs);
    }
  }
  return ticks;
}

TEST(DrainTest, WritesBothKindsOfLine) {
  InMemoryRecorder recorder;
  ThreadWriter writer = recorder.NewWriter();
  const std::string adder = "shm";
  const std::string empty;
  writer.Append({RecordKind::kSched, 2, 7, Record::SchedPayload(-1, 4), 0}, 10,
                nullptr);
  writer.Append(Message(7, UINT64_MAX), 20, nullptr);
  writer.Append(Message(7, 1, 42), 30, &adder);
  writer.Append(Message(kUnknownId, 2), 40, &empty);
  recorder.DrainUpTo(100);
  EXPECT_EQ(recorder.text,
            "0\t2\ttask7\t-1\t4\t1700000000000000010\n"
            "1\t6\t/ch7\t18446744073709551615\t1700000000000000020\t-\n"
            "1\t6\t/ch7\t1\t42\tshm\n"
            "1\t6\t\t2\t1700000000000000040\t\n");
}

TEST(DrainTest, TextCannotForgeALine) {
  InMemoryRecorder recorder;
  const std::string adder = "x\n1\t0\t/forged\t1\t1\t-";
  recorder.NewWriter().Append(Message(kControlCharactersId, 1, 5), 10, &adder);
  recorder.DrainUpTo(100);
  EXPECT_EQ(recorder.text,
            "1\t6\ta\\x09b\\x0ac\t1\t5\t"
            "x\\x0a1\\x090\\x09/forged\\x091\\x091\\x09-\n");
}

TEST(DrainTest, AddersOfEveryLengthArriveWholeUpToTheLimit) {
  InMemoryRecorder recorder;
  ThreadWriter writer = recorder.NewWriter();
  for (size_t size = 0; size < kMaxTextBytes + 40; ++size) {
    const std::string adder(size, static_cast<char>('a' + size % 26));
    writer.Append(Message(kLongNameId, 1, 5), 10, &adder);
    recorder.text.clear();
    recorder.DrainUpTo(100 + size);
    ASSERT_EQ(recorder.text, "1\t6\t" + std::string(kMaxTextBytes, 'n') +
                                 "\t1\t5\t" + adder.substr(0, kMaxTextBytes) +
                                 '\n');
  }
}

TEST(DrainTest, MergesThreadsByTime) {
  InMemoryRecorder recorder(64);
  std::vector<ThreadWriter> writers(7, recorder.NewWriter());
  std::mt19937 random(1);
  for (uint64_t seq = 0; seq < 3000; ++seq) {
    writers[random() % 7].Append(Message(1, seq), 10 + seq, nullptr);
  }
  recorder.DrainUpTo(kMs);
  EXPECT_EQ(recorder.Seqs(), CountTo(3000));
}

TEST(DrainTest, AThreadKeepsItsOrderAndItsStampsNeverFall) {
  InMemoryRecorder recorder;
  ThreadWriter writer = recorder.NewWriter();
  writer.Append(Message(1, 0), 50, nullptr);
  writer.Append(Message(1, 1), 40, nullptr);  // This core lags.
  recorder.DrainUpTo(100);
  writer.Append(Message(1, 2), 60, nullptr);  // This call was preempted.
  recorder.DrainUpTo(200);
  ASSERT_EQ(recorder.Seqs(), CountTo(3));
  EXPECT_EQ(recorder.Lines()[1].ticks, 50u);
  EXPECT_EQ(recorder.Lines()[2].ticks, 100u);
}

TEST(DrainTest, ACallersStampIsOnTheSameSideOfAStepAsOurs) {
  for (const int64_t step_ns : {-2000000000, 2000000000}) {
    InMemoryRecorder recorder;
    ThreadWriter writer = recorder.NewWriter();
    for (const uint64_t stamp_ns : {kStartNs + 40, kStartNs + 40 + step_ns}) {
      writer.Append({RecordKind::kTransport, 0, 1, 0, stamp_ns}, 50, nullptr);
    }
    recorder.DrainUpTo(100, step_ns);
    ASSERT_EQ(recorder.Lines().size(), 2u);
    EXPECT_EQ(recorder.Lines()[0].ticks, 40u);
    EXPECT_EQ(recorder.Lines()[1].ticks, 40u);
  }
}

TEST(DrainTest, LeavesWhatIsNewerThanItsSampleForTheNextPass) {
  InMemoryRecorder recorder;
  ThreadWriter writer = recorder.NewWriter();
  writer.Append(Message(1, 0), 100, nullptr);
  writer.Append(Message(1, 1), 101, nullptr);
  recorder.DrainUpTo(100);
  EXPECT_EQ(recorder.Seqs(), CountTo(1));
  recorder.DrainUpTo(200);
  ASSERT_EQ(recorder.Seqs(), CountTo(2));
  EXPECT_EQ(recorder.Lines()[1].ticks, 101u);
}

TEST(DrainTest, DoesNotWaitForTicksFromBeforeACounterRestart) {
  InMemoryRecorder recorder;
  recorder.NewWriter().Append(Message(1, 0), 3600000 * kMs, nullptr);
  recorder.DrainUpTo(100);
  ASSERT_EQ(recorder.Seqs(), CountTo(1));
  EXPECT_EQ(recorder.Lines()[0].ticks, 100u);
}

TEST(DrainTest, CountsWhatTheSinkRefusesAndGoesOn) {
  InMemoryRecorder recorder;
  ThreadWriter writer = recorder.NewWriter();
  writer.Append(Message(1, 7), 10, nullptr);
  writer.Append(Message(1, 8), 20, nullptr);
  recorder.is_refusing = true;
  recorder.DrainUpTo(100);
  recorder.is_refusing = false;
  writer.Append(Message(1, 0), 110, nullptr);
  recorder.DrainUpTo(200);
  EXPECT_EQ(recorder.Seqs(), CountTo(1));
  EXPECT_EQ(recorder.dropped(), 2u);
  EXPECT_EQ(recorder.journal.checkpoint().part.drops.begin()->end_ns,
            kStartNs + 20);
}

TEST(DrainTest, NotesAPauseWhileThePoolIsFullAndTheSinkRefuses) {
  InMemoryRecorder recorder;
  PauseLog& log = recorder.pool.header()->pause_log;
  ThreadWriter writer = recorder.NewWriter();
  for (uint64_t seq = 0; seq <= recorder.capacity(); ++seq) {
    writer.Append(Message(1, seq), 10, nullptr);
  }
  recorder.is_refusing = true;
  log.Hold(20);
  log.Release(150);
  recorder.DrainUpTo(100);
  EXPECT_EQ(PausesOf(recorder), Ticks{20});
  recorder.DrainUpTo(200);
  EXPECT_EQ(PausesOf(recorder), (Ticks{20, 150}));
}

TEST(DrainTest, CutsAPauseAtAClockStep) {
  for (const int64_t step_ns : {-5000000, 5000000}) {
    InMemoryRecorder recorder;
    PauseLog& log = recorder.pool.header()->pause_log;
    log.Hold(8 * kMs);
    recorder.DrainUpTo(9 * kMs);
    recorder.DrainUpTo(10 * kMs, step_ns);
    log.Release(11 * kMs);
    recorder.DrainUpTo(12 * kMs, step_ns);
    EXPECT_EQ(PausesOf(recorder), (Ticks{8 * kMs, 10 * kMs, 10 * kMs + step_ns,
                                         11 * kMs + step_ns}));
  }
}

TEST(DrainTest, DoesNotWaitForAPauseFromBeforeACounterRestart) {
  InMemoryRecorder recorder;
  recorder.pool.header()->pause_log.Hold(3600000 * kMs);
  recorder.DrainUpTo(100);
  EXPECT_EQ(PausesOf(recorder), Ticks{100});
}

TEST(DrainTest, CoversEveryPauseOfAFlood) {
  InMemoryRecorder recorder;
  PauseLog& log = recorder.pool.header()->pause_log;
  constexpr uint64_t kEnd = 100000;
  for (uint64_t ticks = 100; ticks <= kEnd; ticks += 100) {
    log.Hold(ticks);
    log.Release(ticks + 10);
    if (ticks % 20000 == 0) {
      recorder.DrainUpTo(ticks + 50);
    }
  }
  const Ticks edges = PausesOf(recorder);
  ASSERT_EQ(edges.size(), 2 * 64u);
  size_t begin = 0;
  for (uint64_t ticks = 100; ticks <= kEnd; ticks += 100) {
    while (edges.at(begin + 1) < ticks + 10) {
      begin += 2;
    }
    ASSERT_LE(edges[begin], ticks);
  }
}

// The name of channel N is /chN, and that of task N is taskN.
void AppendCallbacks(uint64_t count, uint64_t ticks, ThreadWriter* writer) {
  for (uint64_t seq = 0; seq < count; ++seq) {
    writer->AppendCallback(RecordKind::kCallbackBegin, 2, {1, 7, seq}, ticks);
  }
}

TEST(DrainTest, CountsTheStartOfACallbackAsTwoEvents) {
  for (const TraceFormat format : kTraceFormats) {
    InMemoryRecorder recorder(16, {}, format);
    ThreadWriter writer = recorder.NewWriter();
    AppendCallbacks(1000, 10, &writer);
    recorder.DrainUpTo(100);
    EXPECT_EQ(recorder.drain.written(), recorder.capacity());
    EXPECT_EQ(recorder.dropped(), 2000 - recorder.capacity());

    recorder.is_refusing = true;
    AppendCallbacks(5, 110, &writer);
    recorder.DrainUpTo(200);
    EXPECT_EQ(recorder.drain.refused(), 10u);
  }
}

TEST(DrainTest, TheTwoEventsOfACallbackFitAtTheEndOfAnyBatch) {
  for (const TraceFormat format : kTraceFormats) {
    for (const int before : {0, 1}) {
      InMemoryRecorder recorder(512, {}, format);
      ThreadWriter writer = recorder.NewWriter();
      for (int i = 0; i < before; ++i) {
        writer.Append(Message(1, 0), 10, nullptr);
      }
      AppendCallbacks(20000, 10, &writer);
      recorder.DrainUpTo(100);
      EXPECT_EQ(FileFormat::Of(format).count_events(
                    {recorder.text.data(), recorder.text.size()}),
                40000u + before);
    }
  }
}

TEST(DrainTest, AStopLiesAmongTheEventsAndIsNotCounted) {
  InMemoryRecorder recorder(16, {}, TraceFormat::kCompact);
  ThreadWriter writer = recorder.NewWriter();
  AppendCallbacks(3, 10, &writer);
  AppendCallbacks(4, 95 * kMs, &writer);
  const ProcessStop stop = {10 * kMs, 50 * kMs, 89 * kMs};
  recorder.DrainUpTo(100 * kMs, 0, &stop);
  ASSERT_EQ(recorder.batch_ends.size(), 2u);
  EXPECT_EQ(CompactEncoder::CountEvents(
                {recorder.text.data(), recorder.batch_ends[0]}),
            6u);
  EXPECT_EQ(recorder.drain.written(), 14u);

  recorder.is_refusing = true;
  recorder.DrainUpTo(200 * kMs, 0, &stop);
  EXPECT_EQ(recorder.dropped(), 0u);
}

TEST(DrainTest, AClockStepLiesBetweenTwoCompactBlocks) {
  InMemoryRecorder recorder(16, {}, TraceFormat::kCompact);
  ThreadWriter writer = recorder.NewWriter();
  AppendCallbacks(3, 10, &writer);
  AppendCallbacks(4, 2 * kMs, &writer);
  recorder.DrainUpTo(kMs, -5 * kMs);
  recorder.DrainUpTo(3 * kMs, -5 * kMs);
  const auto& steps = recorder.journal.checkpoint().part.clock_steps;
  ASSERT_EQ(steps.size, 1u);
  const Text before = {recorder.text.data(), steps.begin()->offset};
  EXPECT_EQ(CompactEncoder::IntactPrefixSize(before), before.size);
  EXPECT_EQ(CompactEncoder::CountEvents(before), 6u);
  EXPECT_EQ(recorder.drain.written(), 14u);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
