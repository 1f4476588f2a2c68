// From a recording call to a line of text, with no file and no IO thread.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <numeric>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/buffer/chunk_pool.h"
#include "cyber/event/buffer/chunk_stack.h"
#include "cyber/event/buffer/journal.h"
#include "cyber/event/buffer/name_table.h"
#include "cyber/event/buffer/thread_writer.h"
#include "cyber/event/clock/tick_clock.h"
#include "cyber/event/clock/tick_converter.h"
#include "cyber/event/format/text_encoder.h"
#include "cyber/event/output/drain.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

constexpr uint64_t kMs = 1000000;
constexpr uint64_t kEpochNs = 1700000000000000000;

template <typename Put>
std::string Written(Put put) {
  char line[kMaxLineBytes];
  return std::string(line, put(line));
}

// Both sides of each power of ten, then seeded numbers of every length.
std::vector<uint64_t> TellingNumbers() {
  std::vector<uint64_t> numbers = {UINT64_MAX, INT64_MAX, uint64_t{1} << 63};
  uint64_t power = 1;
  for (int i = 0; i < 20; ++i, power *= 10) {
    numbers.insert(numbers.end(), {power - 1, power, power + 1});
  }
  std::mt19937_64 random(1);
  for (int i = 0; i < 20000; ++i) {
    numbers.push_back(random() >> i % 64);
  }
  return numbers;
}

TEST(LineFormatTest, NumbersAgreeWithTheStandardLibrary) {
  for (const uint64_t number : TellingNumbers()) {
    const auto as_signed = static_cast<int64_t>(number);
    ASSERT_EQ(Written([&](char* out) { return PutUnsigned(number, out); }),
              std::to_string(number));
    ASSERT_EQ(Written([&](char* out) { return PutSigned(as_signed, out); }),
              std::to_string(as_signed));
  }
}

TEST(LineFormatTest, AStampDoesNotDependOnTheOneBefore) {
  LineFormatter formatter;
  for (const uint64_t stamp : TellingNumbers()) {
    ASSERT_EQ(Written([&](char* out) {
                return formatter.PutSchedTail(-1, 4, stamp, out);
              }),
              "\t-1\t4\t" + std::to_string(stamp));
  }
}

TEST(LineFormatTest, EscapesControlCharactersAndNothingElse) {
  const std::string text("a\tb\n\r\0\x7f \\é", 11);
  EXPECT_EQ(Written([&](char* out) {
              return PutEscaped({text.data(), text.size()}, out);
            }),
            "a\\x09b\\x0a\\x0d\\x00\\x7f \\é");
}

TEST(TickClockTest, TicksOfEitherKindRiseWithTheMonotonicClock) {
  for (const bool counts_cycles : {false, true}) {
    SystemTickClock clock(counts_cycles);
    const uint64_t before = clock.Ticks();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const ClockSample first = clock.Sample();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const ClockSample second = clock.Sample();
    EXPECT_LT(before, first.ticks);
    EXPECT_LT(first.ticks, second.ticks);
    EXPECT_GE(second.monotonic_ns - first.monotonic_ns, kMs);
  }
}

// A machine whose counter runs at 2 GHz, `ms` after its start.
ClockSample At(uint64_t ms, int64_t wall_offset_ns = 0) {
  return {2 * ms * kMs, ms * kMs, kEpochNs + ms * kMs + wall_offset_ns};
}

TEST(TimelineTest, InterpolatesBetweenSamples) {
  TickConverter converter(At(1), At(2));
  const Segment segment = converter.Advance(At(22));
  EXPECT_EQ(segment.step_ns, 0);
  EXPECT_EQ(segment.line.WallNs(At(7).ticks), At(7).wall_ns);
  EXPECT_EQ(segment.next.WallNs(At(500).ticks), At(500).wall_ns);
}

TEST(TimelineTest, FollowsSlewingWithoutCallingItAStep) {
  TickConverter converter(At(1), At(2));
  ClockSample now = At(2);
  for (int pass = 0; pass < 500; ++pass) {
    const uint64_t elapsed = 20 * kMs + 10000;  // NTP's 500 ppm.
    const ClockSample before = now;
    now = {now.ticks + 40 * kMs, now.monotonic_ns + elapsed,
           now.wall_ns + elapsed};
    const Segment segment = converter.Advance(now);
    ASSERT_EQ(segment.step_ns, 0);
    ASSERT_NEAR(segment.line.WallNs(before.ticks + 20 * kMs) - before.wall_ns,
                0.5 * elapsed, 1);
  }
}

TEST(TimelineTest, KeepsAStepOutOfTheSegmentInWhichItFell) {
  for (const int64_t step_ns : {-2000000000, 2000000000}) {
    TickConverter converter(At(1), At(2));
    const Segment stepped = converter.Advance(At(22, step_ns));
    EXPECT_EQ(stepped.step_ns, step_ns);
    EXPECT_EQ(stepped.line.WallNs(At(21).ticks), At(21).wall_ns);
    const Segment after = converter.Advance(At(42, step_ns));
    EXPECT_EQ(after.step_ns, 0);
    EXPECT_EQ(after.line.WallNs(At(30).ticks), At(30, step_ns).wall_ns);
  }
}

TEST(TimelineTest, SurvivesACounterThatRestartsOnResume) {
  TickConverter converter(At(1000), At(2000));
  const auto resumed = [](uint64_t ms) {
    ClockSample sample = At(2000 + ms, 60000 * kMs);
    sample.ticks = At(ms).ticks;
    return sample;
  };
  EXPECT_EQ(converter.Advance(resumed(5)).step_ns, int64_t{60000 * kMs});
  const Segment after = converter.Advance(resumed(25));
  EXPECT_EQ(after.line.WallNs(resumed(10).ticks), resumed(10).wall_ns);
  EXPECT_EQ(after.next.ns_per_tick, 0.5);
}

TEST(PartInfoTest, DropsStayCountedWhenTheirListIsFull) {
  const auto part = std::make_unique<PartInfo>();
  for (uint64_t i = 0; i < 1000; ++i) {
    part->AddDrop({10 * i, 10 * i + 5, 3});
  }
  uint64_t listed = 0;
  for (const PartInfo::Drop& drop : part->drops) {
    listed += drop.count;
  }
  EXPECT_EQ(part->dropped, 3000u);
  EXPECT_EQ(listed, 3000u);
  EXPECT_EQ(part->drops.begin()->begin_ns, 0u);
  EXPECT_EQ((part->drops.end() - 1)->end_ns, 9995u);
}

TEST(PartInfoTest, TheLongestMetaFitsItsReserve) {
  RunInfo run = {};
  std::fill_n(run.process_name, sizeof(run.process_name) - 1, '\n');
  std::fill_n(run.host, sizeof(run.host) - 1, '\n');
  std::fill_n(run.command, sizeof(run.command) - 1, '\n');
  PartInfo part = {};
  const std::string reason(1000, '\n');
  for (uint64_t i = 0; i < 100; ++i) {
    const uint64_t stamp_ns = UINT64_MAX - 1000 + 2 * i;
    part.AddDrop({stamp_ns, stamp_ns, UINT64_MAX});
    part.clock_steps.Add({stamp_ns, INT64_MIN, UINT64_MAX});
    part.AddMark(stamp_ns, {reason.data(), reason.size()});
  }
  const std::string meta = FormatMeta(run, part, PartStatus::kRecovered);
  EXPECT_LE(meta.size(), kMaxMetaBytes);
  EXPECT_NE(meta.find("\nmarks_omitted: 36\n"), std::string::npos);
}

constexpr uint64_t kUnknownId = 900001;
constexpr uint64_t kHostileId = 900002;
constexpr uint64_t kLongId = 900003;

std::string LookUp(RecordKind kind, uint64_t id) {
  switch (id) {
    case kUnknownId:
      return "";
    case kHostileId:
      return "a\tb\nc";
    case kLongId:
      return std::string(5000, 'n');
    default:
      return (kind == RecordKind::kSched ? "task" : "/ch") + std::to_string(id);
  }
}

Event Message(uint64_t channel, uint64_t seq, uint64_t stamp_ns = 0) {
  return {RecordKind::kTransport, 6, channel, seq, stamp_ns};
}

// A pool and its drain, on a clock whose ticks are nanoseconds after kEpochNs.
class Rig : public LineSink {
 public:
  struct Line {
    std::string name;
    uint64_t seq;
    uint64_t ticks;
  };

  explicit Rig(size_t pages = 16, std::chrono::nanoseconds patience = {})
      : memory_(pages),
        pool(Formatted(&memory_)),
        chunks(pool, patience, &backlog),
        names(new NameTable(pool)),
        journal(pool),
        drain(pool, &journal, this) {}

  ThreadWriter NewWriter() {
    ThreadWriter writer;
    writer.Attach({&chunks, names.get(), LookUp});
    return writer;
  }

  void DrainUpTo(uint64_t ticks, int64_t step_ns = 0) {
    drain.Pass(converter_.Advance({ticks, ticks, kEpochNs + ticks + step_ns}),
               &chunks);
  }

  // For transport lines.
  std::vector<Line> Lines() const {
    std::vector<Line> lines;
    std::istringstream in(text);
    std::string ignored;
    Line line;
    while (in >> ignored >> ignored >> line.name >> line.seq >> line.ticks >>
           ignored) {
      line.ticks -= kEpochNs;
      lines.push_back(line);
    }
    return lines;
  }

  std::vector<uint64_t> Seqs() const {
    std::vector<uint64_t> seqs;
    for (const Line& line : Lines()) {
      seqs.push_back(line.seq);
    }
    return seqs;
  }

  uint64_t capacity() const { return pool.chunk_count() * Chunk::kCapacity; }
  uint64_t dropped() { return journal.state().part.dropped; }

  size_t Append(Text lines) override {
    if (is_refusing) {
      return 0;
    }
    text.append(lines.data, lines.size);
    return lines.size;
  }

 private:
  static PoolView Formatted(std::vector<Chunk>* memory) {
    const PoolView view(memory->data(), memory->size() * sizeof(Chunk));
    view.Format({}, {1, kEpochNs + 1, 1.0});
    return view;
  }

  std::vector<Chunk> memory_;
  TickConverter converter_{{0, 0, kEpochNs}, {1, 1, kEpochNs + 1}};

 public:
  const PoolView pool;
  Doorbell backlog;
  ChunkPool chunks;
  const std::unique_ptr<NameTable> names;
  Journal journal;
  Drain drain;
  std::string text;
  bool is_refusing = false;
};

std::vector<uint64_t> CountTo(uint64_t end) {
  std::vector<uint64_t> numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

template <typename Body>
void OnThreads(int count, Body body) {
  std::vector<std::thread> threads;
  for (int i = 0; i < count; ++i) {
    threads.emplace_back(body, i);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
}

TEST(ChunkStackTest, GivesEachChunkToOneThreadAtATime) {
  Rig rig;
  ChunkStack stack(rig.pool);
  for (int i = 0; i < 3; ++i) {
    stack.Push(&rig.pool.chunks()[i]);
  }
  std::atomic<uint64_t> pops{0};
  OnThreads(4, [&](int) {
    for (int i = 0; i < 20000; ++i) {
      if (Chunk* const chunk = stack.Pop()) {
        ++chunk->sequence;  // Not atomic: a second holder would lose counts.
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

TEST(DrainTest, WritesBothKindsOfLine) {
  Rig rig;
  ThreadWriter writer = rig.NewWriter();
  const std::string adder = "shm";
  const std::string empty;
  writer.Append({RecordKind::kSched, 2, 7, Record::SchedPayload(-1, 4), 0}, 10,
                nullptr);
  writer.Append(Message(7, UINT64_MAX), 20, nullptr);
  writer.Append(Message(7, 1, 42), 30, &adder);
  writer.Append(Message(kUnknownId, 2), 40, &empty);
  rig.DrainUpTo(100);
  EXPECT_EQ(rig.text,
            "0\t2\ttask7\t-1\t4\t1700000000000000010\n"
            "1\t6\t/ch7\t18446744073709551615\t1700000000000000020\t-\n"
            "1\t6\t/ch7\t1\t42\tshm\n"
            "1\t6\t\t2\t1700000000000000040\t\n");
}

TEST(DrainTest, TextCannotForgeALine) {
  Rig rig;
  const std::string adder = "x\n1\t0\t/forged\t1\t1\t-";
  rig.NewWriter().Append(Message(kHostileId, 1, 5), 10, &adder);
  rig.DrainUpTo(100);
  EXPECT_EQ(rig.text,
            "1\t6\ta\\x09b\\x0ac\t1\t5\t"
            "x\\x0a1\\x090\\x09/forged\\x091\\x091\\x09-\n");
}

TEST(DrainTest, AddersOfEveryLengthArriveWholeUpToTheLimit) {
  Rig rig;
  ThreadWriter writer = rig.NewWriter();
  for (size_t size = 0; size < kMaxTextBytes + 40; ++size) {
    const std::string adder(size, static_cast<char>('a' + size % 26));
    writer.Append(Message(kLongId, 1, 5), 10, &adder);
    rig.text.clear();
    rig.DrainUpTo(100 + size);
    ASSERT_EQ(rig.text, "1\t6\t" + std::string(kMaxTextBytes, 'n') +
                            "\t1\t5\t" + adder.substr(0, kMaxTextBytes) + '\n');
  }
}

TEST(DrainTest, NamesPastTheTablesRoomStillArrive) {
  // The small pool runs out of bytes for names, the large one out of slots.
  for (const size_t pages : {16, 1024}) {
    Rig rig(pages);
    ThreadWriter writer = rig.NewWriter();
    const uint64_t channels = NameTable::kMaxNames + 100;
    for (uint64_t id = 0; id < channels; ++id) {
      writer.Append(Message(id, id), 2 + id, nullptr);
      if (id % 100 == 0) {
        rig.DrainUpTo(2 + id);
      }
    }
    rig.DrainUpTo(kMs);
    ASSERT_EQ(rig.Seqs(), CountTo(channels));
    for (const Rig::Line& line : rig.Lines()) {
      ASSERT_EQ(line.name, "/ch" + std::to_string(line.seq));
    }
  }
}

TEST(ThreadWriterTest, TheQuickWayNeedsAKnownNameAndAChunk) {
  Rig rig;
  EXPECT_FALSE(ThreadWriter().TryAppend(Message(1, 9), 10));
  ThreadWriter writer = rig.NewWriter();
  EXPECT_FALSE(writer.TryAppend(Message(1, 9), 10));
  writer.Append(Message(1, 0), 10, nullptr);
  EXPECT_FALSE(writer.TryAppend(Message(2, 9), 10));
  uint64_t seq = 1;
  while (writer.TryAppend(Message(1, seq), 10)) {
    ++seq;
  }
  rig.DrainUpTo(100);
  EXPECT_EQ(rig.Seqs(), CountTo(Chunk::kCapacity));
}

TEST(DrainTest, MergesThreadsByTime) {
  Rig rig(64);
  std::vector<ThreadWriter> writers(7, rig.NewWriter());
  std::mt19937 random(1);
  for (uint64_t seq = 0; seq < 3000; ++seq) {
    writers[random() % 7].Append(Message(1, seq), 10 + seq, nullptr);
  }
  rig.DrainUpTo(kMs);
  EXPECT_EQ(rig.Seqs(), CountTo(3000));
}

TEST(DrainTest, AThreadKeepsItsOrderAndItsStampsNeverFall) {
  Rig rig;
  ThreadWriter writer = rig.NewWriter();
  writer.Append(Message(1, 0), 50, nullptr);
  writer.Append(Message(1, 1), 40, nullptr);  // On a core that lags.
  rig.DrainUpTo(100);
  writer.Append(Message(1, 2), 60, nullptr);  // Preempted within the call.
  rig.DrainUpTo(200);
  ASSERT_EQ(rig.Seqs(), CountTo(3));
  EXPECT_EQ(rig.Lines()[1].ticks, 50u);
  EXPECT_EQ(rig.Lines()[2].ticks, 100u);
}

TEST(DrainTest, ACallersStampIsOnTheSameSideOfAStepAsOurs) {
  for (const int64_t step_ns : {-2000000000, 2000000000}) {
    Rig rig;
    ThreadWriter writer = rig.NewWriter();
    for (const uint64_t stamp_ns : {kEpochNs + 40, kEpochNs + 40 + step_ns}) {
      writer.Append({RecordKind::kTransport, 0, 1, 0, stamp_ns}, 50, nullptr);
    }
    rig.DrainUpTo(100, step_ns);
    ASSERT_EQ(rig.Lines().size(), 2u);
    EXPECT_EQ(rig.Lines()[0].ticks, 40u);
    EXPECT_EQ(rig.Lines()[1].ticks, 40u);
  }
}

TEST(DrainTest, LeavesWhatIsNewerThanItsSampleForTheNextPass) {
  Rig rig;
  ThreadWriter writer = rig.NewWriter();
  writer.Append(Message(1, 0), 100, nullptr);
  writer.Append(Message(1, 1), 101, nullptr);
  rig.DrainUpTo(100);
  EXPECT_EQ(rig.Seqs(), CountTo(1));
  rig.DrainUpTo(200);
  ASSERT_EQ(rig.Seqs(), CountTo(2));
  EXPECT_EQ(rig.Lines()[1].ticks, 101u);
}

TEST(DrainTest, DoesNotWaitForTicksFromBeforeACounterRestart) {
  Rig rig;
  rig.NewWriter().Append(Message(1, 0), 3600000 * kMs, nullptr);
  rig.DrainUpTo(100);
  ASSERT_EQ(rig.Seqs(), CountTo(1));
  EXPECT_EQ(rig.Lines()[0].ticks, 100u);
}

TEST(ChunkPoolTest, OneThreadCanFillItAndThenDrops) {
  Rig rig;
  ThreadWriter writer = rig.NewWriter();
  for (uint64_t seq = 0; seq < rig.capacity() + 25; ++seq) {
    writer.Append(Message(1, seq), 10, nullptr);
  }
  EXPECT_GT(rig.backlog.rings(), 0u);
  rig.DrainUpTo(100);
  writer.Append(Message(1, rig.capacity()), 110, nullptr);
  rig.DrainUpTo(200);
  EXPECT_EQ(rig.Seqs(), CountTo(rig.capacity() + 1));
  EXPECT_EQ(rig.dropped(), 25u);
}

TEST(ChunkPoolTest, ThreadsThatEndHandTheirChunksOn) {
  Rig rig;
  uint64_t seq = 0;
  for (uint64_t pass = 1; pass <= 3; ++pass) {
    while (seq < pass * rig.capacity()) {
      ThreadWriter writer = rig.NewWriter();
      writer.Append(Message(1, seq++), pass * 100 - 1, nullptr);
      writer.Detach();
    }
    rig.DrainUpTo(pass * 100);
  }
  EXPECT_EQ(rig.Seqs(), CountTo(seq));
  EXPECT_EQ(rig.dropped(), 0u);
}

TEST(ChunkPoolTest, AStalledDrainCostsABlockingWriterOneWait) {
  Rig rig(16, std::chrono::milliseconds(10));
  ThreadWriter writer = rig.NewWriter();
  for (uint64_t seq = 0; seq < rig.capacity() + 1; ++seq) {
    writer.Append(Message(1, seq), 10, nullptr);
  }
  const uint32_t rings = rig.backlog.rings();  // Each wait rings once.
  writer.Append(Message(1, 0), 10, nullptr);
  EXPECT_EQ(rig.backlog.rings(), rings);
  rig.DrainUpTo(100);
  EXPECT_EQ(rig.dropped(), 2u);
}

TEST(DrainTest, CountsWhatTheSinkRefusesAndGoesOn) {
  Rig rig;
  ThreadWriter writer = rig.NewWriter();
  writer.Append(Message(1, 7), 10, nullptr);
  writer.Append(Message(1, 8), 20, nullptr);
  rig.is_refusing = true;
  rig.DrainUpTo(100);
  rig.is_refusing = false;
  writer.Append(Message(1, 0), 110, nullptr);
  rig.DrainUpTo(200);
  EXPECT_EQ(rig.Seqs(), CountTo(1));
  EXPECT_EQ(rig.dropped(), 2u);
  EXPECT_EQ(rig.journal.state().part.drops.begin()->end_ns, kEpochNs + 20);
}

TEST(JournalTest, WhatWasStagedButNotCommittedIsUndone) {
  Rig rig;
  Chunk* const chunk = rig.pool.chunks();
  rig.journal.state().part.size = 100;
  rig.journal.Stage(chunk, 5);
  rig.journal.Commit();
  rig.journal.state().part.size = 200;
  rig.journal.Stage(chunk, 9);

  Journal successor(rig.pool);
  EXPECT_EQ(successor.state().part.size, 100u);
  successor.Commit();  // Reaches the epoch that the 9 was staged for.
  EXPECT_EQ(successor.Written(*chunk), 5u);
}

// Four threads, which now and then start afresh, race a drain on a tiny pool.
// Returns how many events were dropped.
uint64_t RaceTheDrain(std::chrono::nanoseconds patience) {
  constexpr int kThreads = 4;
  constexpr uint64_t kEach = 10000;
  Rig rig(16, patience);
  std::atomic<uint64_t> ticks{2};
  std::atomic<int> running{kThreads};
  OnThreads(kThreads + 1, [&](int thread) {
    if (thread == kThreads) {
      while (running > 0) {
        rig.DrainUpTo(++ticks);
        rig.backlog.WaitForRing(rig.backlog.rings(),
                                std::chrono::microseconds(50));
      }
      return;
    }
    ThreadWriter writer = rig.NewWriter();
    for (uint64_t seq = 1; seq <= kEach; ++seq) {
      if (seq % 1000 == 0) {
        writer.Detach();
        writer = rig.NewWriter();
      }
      const Event event = Message(thread * 100 + seq / 1000, seq);
      if (!writer.TryAppend(event, ++ticks)) {
        writer.Append(event, ++ticks, nullptr);
      }
    }
    writer.Detach();
    --running;
  });
  rig.DrainUpTo(++ticks);

  const std::vector<Rig::Line> lines = rig.Lines();
  std::vector<uint64_t> last_seq(kThreads * 100);
  uint64_t last_ticks = 0;
  for (const Rig::Line& line : lines) {
    uint64_t& last = last_seq.at(std::stoul(line.name.substr(3)));
    EXPECT_LT(last, line.seq);
    EXPECT_LE(last_ticks, line.ticks);
    last = line.seq;
    last_ticks = line.ticks;
  }
  EXPECT_EQ(lines.size(), rig.drain.written());
  EXPECT_EQ(lines.size() + rig.dropped(), kThreads * kEach);
  return rig.dropped();
}

TEST(ChunkPoolTest, WrittenPlusDroppedIsOffered) { RaceTheDrain({}); }

TEST(ChunkPoolTest, BlockingLosesNothing) {
  EXPECT_EQ(RaceTheDrain(std::chrono::minutes(1)), 0u);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
