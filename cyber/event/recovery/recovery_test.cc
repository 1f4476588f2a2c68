#include "cyber/event/recovery.h"

#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/buffer/pool_memory.h"
#include "cyber/event/testing/flow_crash.h"
#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/stored_crash.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

using test_support::ReadFile;
using test_support::TemporaryDirectory;
using test_support::WriteFile;

std::string PoolWith(size_t offset, char byte) {
  std::string pool = StoredCrash::Stored("crashed.pool");
  pool.at(offset) = byte;
  return pool;
}

// Returns the stored pool as version 2 would have left it, with one pause that
// has ended and one that has not. The offsets are literal, so that a change to
// the layout fails the test.
std::string PoolOfVersion2() {
  std::string pool = PoolWith(8, 2);
  pool.replace(29736, 7, "machine");
  // The stored pool counts two ticks to a nanosecond.
  const uint64_t log[] = {1 << 20 | 1, 14200, 16000, 19000};
  std::memcpy(&pool[31856], log, sizeof(log));
  return pool;
}

void ExpectRecovered(const StoredCrash& crash) {
  EXPECT_EQ(ReadFile(crash.data_path()), StoredCrash::Stored("recovered.data"));
  EXPECT_EQ(ReadFile(crash.meta_path()), StoredCrash::Stored("recovered.meta"));
  EXPECT_EQ(FilesIn(crash.pools(), ".pool").size(), 0u);
}

TEST(RecoveryTest, FinishesATraceOfFormatVersion1Once) {
  const StoredCrash crash;
  const std::vector<Orphan> found = FindOrphans(crash.traces(), crash.pools());
  ASSERT_EQ(found.size(), 1u);
  EXPECT_EQ(found[0].events, 5u);
  EXPECT_EQ(found[0].process_name, "mainboard");
  EXPECT_EQ(found[0].trace_path, crash.data_path());
  EXPECT_EQ(ReadFile(crash.data_path()), StoredCrash::Stored("crashed.data"));

  EXPECT_EQ(crash.Recover().at(0).error, "");
  ExpectRecovered(crash);
  EXPECT_TRUE(crash.Recover().empty());
  ExpectRecovered(crash);
}

TEST(RecoveryTest, FinishesThePausesOfVersion2AndClosesAfterTheLast) {
  const StoredCrash crash(PoolOfVersion2());
  EXPECT_EQ(crash.Recover().at(0).error, "");
  const TracePart part(crash.data_path());
  EXPECT_EQ(part.lines.size(), 8u);
  EXPECT_EQ(part.meta.machine_id(), "machine");
  EXPECT_TRUE(Contains(
      ReadFile(crash.meta_path()),
      "pauses { begin_ns: 1700000000000007100 end_ns: 1700000000000008000 }\n"
      "pauses { begin_ns: 1700000000000009500 }\n"));
  EXPECT_EQ(part.closing, 1700000000000009500u);
}

TEST(RecoveryTest, ManyAtOnceDoItOnce) {
  const StoredCrash crash;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] { crash.Recover(); });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  ExpectRecovered(crash);
}

TEST(RecoveryTest, FollowsADirectoryThatWasRenamed) {
  const StoredCrash crash;
  const std::string elsewhere = crash.pools() + "/cyber_perf_0_1.pool";
  std::rename(crash.pool_path().c_str(), elsewhere.c_str());
  EXPECT_EQ(crash.Recover().size(), 1u);
  ExpectRecovered(crash);
}

TEST(RecoveryTest, OntoAFullDiskKeepsThePoolForAnotherTry) {
  const StoredCrash crash;
  std::signal(SIGXFSZ, SIG_IGN);
  for (const rlim_t room : {20, 100}) {
    std::string error;
    {
      const ScopedLimit limit(
          RLIMIT_FSIZE, StoredCrash::Stored("crashed.data").size() + room);
      error = crash.Recover().at(0).error;
    }
    EXPECT_TRUE(Contains(error, "File too large")) << error;
  }
  EXPECT_EQ(crash.Recover().at(0).error, "");
  ExpectRecovered(crash);
}

TEST(RecoveryTest, RefusesADamagedPoolAndSaysWhy) {
  const std::string intact = StoredCrash::Stored("crashed.pool");
  const size_t epoch = intact[offsetof(PoolHeader, epoch)];
  const size_t trace_size = offsetof(PoolHeader, checkpoints) +
                            epoch % 2 * sizeof(Checkpoint) +
                            offsetof(Checkpoint, part.size);
  const size_t part_number = trace_size + sizeof(uint64_t);
  const size_t pauses = offsetof(PoolHeader, pause_checkpoints) +
                        epoch % 2 * sizeof(PauseCheckpoint);
  const size_t first_chunk = PoolView::kHeaderBytes + sizeof(Chunk);
  const std::pair<std::string, const char*> cases[] = {
      {"", "no buffer has 0 bytes"},
      {intact + std::string(4096, '\0'), "it has 69632 bytes, not 65536"},
      {PoolWith(0, 'x'), "does not start like a buffer"},
      {PoolWith(offsetof(PoolHeader, version), 5), "has version 5"},
      {PoolWith(offsetof(PoolHeader, format), 2), "its header makes no sense"},
      {PoolWith(trace_size, 20), "its header makes no sense"},
      {PoolWith(part_number + 5, 1), "makes no sense"},
      {PoolWith(offsetof(PoolHeader, run.utc_offset_s), 12),
       "its trace is gone"},
      {PoolWith(offsetof(PoolHeader, epoch), 64), "its header makes no sense"},
      {PoolWith(offsetof(PoolHeader, version), 0), "has version 0"},
      {PoolWith(pauses, 1), "its header makes no sense"},
      {PoolWith(pauses, 2), "its header makes no sense"},
      {PoolWith(pauses + offsetof(PauseCheckpoint, list), 65),
       "its header makes no sense"},
      {PoolWith(first_chunk, 127), "chunk 0 makes no sense"},
  };
  for (const auto& damaged : cases) {
    const StoredCrash crash(damaged.first);
    const std::string error = crash.Recover().at(0).error;
    EXPECT_TRUE(Contains(error, crash.pool_path())) << error;
    EXPECT_TRUE(Contains(error, damaged.second)) << error;
    EXPECT_EQ(ReadFile(crash.data_path()), StoredCrash::Stored("crashed.data"));
    EXPECT_EQ(ReadFile(crash.pool_path()), damaged.first);
  }
}

TEST(RecoveryTest, DoesNoHarmWhicheverUsedByteIsDamaged) {
  const std::string intact = StoredCrash::Stored("crashed.pool");
  std::mt19937 random(1);
  for (size_t at = 0; at < intact.size() && !HasFailure(); ++at) {
    if (intact[at] != '\0' && random() % 2 == 0) {
      SCOPED_TRACE(at);
      ExpectHarmlessRecovery({static_cast<char>(at >> 8), static_cast<char>(at),
                              static_cast<char>(random())});
    }
  }
}

TEST(RecoveryTest, DoesNoHarmWhateverIsInThePauseLog) {
  std::mt19937 random(1);
  for (int round = 0; round < 20 && !HasFailure(); ++round) {
    std::string damage;
    for (size_t at = offsetof(PoolHeader, pause_log); at < sizeof(PoolHeader);
         ++at) {
      damage += {static_cast<char>(at >> 8), static_cast<char>(at),
                 static_cast<char>(random())};
    }
    ExpectHarmlessRecovery(damage);
  }
}

TEST(RecoveryTest, WritesNothingTwiceWhenAChunkLandsInAnothersLane) {
  ExpectHarmlessRecovery({'\xe0', 0, 126, '\xa0', 8, 0});
}

constexpr size_t kFirstRecord =
    PoolView::kHeaderBytes + sizeof(Chunk) + offsetof(Chunk, records);

TEST(RecoveryTest, WritesMessageFlowInThePoolsFormat) {
  const FlowRecovery recovery(PoolWithFlow(TraceFormat::kCompact));
  EXPECT_EQ(recovery.orphan.events, 24u);
  EXPECT_TRUE(Contains(recovery.orphan.trace_path, ".trace"));
  const Trace trace(recovery.traces.path());
  EXPECT_TRUE(trace.IsComplete());
  const EventFlow& send = trace.lines.at(2).flow;
  EXPECT_EQ(send.causes, (std::vector<std::string>{"/ch1 7 1", "/ch2 8 5"}));
  EXPECT_EQ(send.task, "task1");
  EXPECT_EQ(send.work_ns, 20u);
}

TEST(RecoveryTest, WritesWhatWasMeasured) {
  const FlowRecovery recovery(PoolWithFlow(TraceFormat::kCompact));
  const Trace trace(recovery.traces.path());
  ASSERT_EQ(trace.lines.size(), 24u);
  for (const size_t first : {10, 17}) {
    const auto flow = [&](size_t i) { return trace.lines[first + i].flow; };
    for (const size_t i : {0, 2, 3, 4}) {
      const ThreadUsage usage = flow(i).usage;
      EXPECT_EQ(usage.cpu_ns, 4000u);
      EXPECT_EQ(usage.preempted_ns, 2000u);
      EXPECT_EQ(usage.ready_ns, 4000u);
      EXPECT_EQ(usage.major_faults, 5u);
      EXPECT_EQ(usage.blocked_on, static_cast<int>(BlockedOn::SLEEP));
      EXPECT_EQ(flow(i).has_handover, i == 2);
    }
    for (const size_t i : {1, 5, 6}) {
      EXPECT_EQ(flow(i).usage.cpu_ns, 9000u);
      EXPECT_EQ(flow(i).usage.thread, 77u);
      EXPECT_EQ(flow(i).usage.first_cpu, 3);
    }
    for (const size_t i : {0, 1, 2}) {
      EXPECT_EQ(flow(i).causes, std::vector<std::string>{"/ch2 8 5"});
    }
    EXPECT_EQ(flow(2).handover.taken_ns, 9000u);
    EXPECT_EQ(flow(2).handover.waited_ns, 12000u);
    EXPECT_EQ(flow(2).handover.earlier.cpu_ns, 9000u);
    EXPECT_EQ(flow(4).period_ns, 8000u);
  }
}

TEST(RecoveryTest, RefusesARecordWhoseTrailerMakesNoSense) {
  constexpr size_t kSend = kFirstRecord + 2 * sizeof(Record);
  constexpr size_t kCause = kSend + sizeof(Record) + sizeof(SendTrailer);
  // The last byte of a NameRef is the highest of its offset.
  const std::pair<size_t, char> cases[] = {
      {kFirstRecord + offsetof(Record, kind), 7},
      {kFirstRecord + offsetof(Record, kind), 10},
      {kFirstRecord + offsetof(Record, kind), 11},
      {kFirstRecord + offsetof(Record, kind), 12},
      {kFirstRecord + offsetof(Record, kind), 14},
      {kSend + offsetof(Record, kind), 9},
      {kFirstRecord + offsetof(Record, trailer_size), 5},
      {kFirstRecord + sizeof(Record) + 3, 1},
      {kSend + offsetof(Record, trailer_size), 63},
      {kSend + sizeof(Record) + offsetof(SendTrailer, task) + 3, 1},
      {kCause + offsetof(CauseEntry, channel) + 3, 1},
  };
  for (const auto& damage : cases) {
    std::string pool = PoolWithFlow(TraceFormat::kCompact);
    pool.at(damage.first) = damage.second;
    EXPECT_TRUE(
        Contains(FlowRecovery(pool).orphan.error, "chunk 0 makes no sense"))
        << damage.first;
  }
}

TEST(RecoveryTest, DoesNoHarmWhicheverByteOfMessageFlowIsDamaged) {
  std::mt19937 random(1);
  const size_t end = kFirstRecord + 74 * sizeof(Record);
  for (size_t at = kFirstRecord; at < end && !HasFailure();
       at += 1 + random() % 7) {
    SCOPED_TRACE(at);
    ExpectHarmlessFlowRecovery({static_cast<char>(at >> 8),
                                static_cast<char>(at),
                                static_cast<char>(random())});
  }
}

TEST(RecoveryTest, ReadsTheHolesOfAPoolWithoutFillingThem) {
  const TemporaryDirectory traces;
  std::string error;
  {
    PoolMemory pool =
        PoolMemory::Shared(kSharedMemoryDirectory, 16 << 20, &error);
    ASSERT_EQ(error, "");
    RunInfo run = {};
    traces.path().copy(run.directory, sizeof(run.directory) - 1);
    pool.view().Format(run, {}, TraceFormat::kText, {1, 1, 1.0});
    ASSERT_TRUE(pool.Publish(kSharedMemoryDirectory, &error));
  }
  const std::vector<Orphan> found = FindOrphans(traces.path());
  ASSERT_EQ(found.size(), 1u);
  EXPECT_EQ(found[0].error, "");
  EXPECT_LT(StatusOf(found[0].buffer_path).allocated_bytes, 1u << 20);
  EXPECT_EQ(Recover(traces.path()).at(0).error, "");
}

TEST(RecoveryTest, WritesTheRestOfATraceThatItCannotSeeElsewhere) {
  const StoredCrash crash;
  const TemporaryDirectory elsewhere;
  const std::string out = elsewhere.path() + "/out";
  // The directory that the stored pool names does not exist.
  EXPECT_NE(RecoverElsewhere("/dev/null/out", crash.pools()).at(0).error, "");
  EXPECT_EQ(FindOrphans(crash.traces(), crash.pools()).at(0).trace_path,
            crash.data_path());
  const std::vector<Orphan> orphans = RecoverElsewhere(out, crash.pools());
  ASSERT_EQ(orphans.size(), 1u);
  EXPECT_EQ(orphans[0].error, "");
  EXPECT_EQ(orphans[0].events, 5u);
  EXPECT_EQ(FilesIn(crash.pools(), ".pool").size(), 0u);
  EXPECT_EQ(ReadFile(crash.data_path()), StoredCrash::Stored("crashed.data"));

  const StoredCrash whole;
  whole.Recover();
  const TracePart in_place(whole.data_path());
  const TracePart rest(orphans[0].trace_path);
  ASSERT_EQ(rest.lines.size(), 5u);
  EXPECT_EQ(rest.lines[0].stamp, in_place.lines[3].stamp);
  EXPECT_EQ(rest.meta.run_id(), in_place.meta.run_id());
  EXPECT_EQ(rest.meta.part(), in_place.meta.part() + 1);
  EXPECT_TRUE(rest.meta.recovered());
}

TEST(RecoveryTest, RemovesThePoolOfAClosedTraceAndWritesNothing) {
  std::string pool = StoredCrash::Stored("crashed.pool");
  const uint64_t spent = PoolHeader::kSpent;
  std::memcpy(&pool[offsetof(PoolHeader, spent)], &spent, sizeof(spent));
  const StoredCrash crash(pool);
  EXPECT_TRUE(crash.Recover().empty());
  EXPECT_EQ(FilesIn(crash.pools(), ".pool").size(), 0u);
  EXPECT_EQ(ReadFile(crash.data_path()), StoredCrash::Stored("crashed.data"));
}

TEST(TidyTest, KeepsAPoolWhoseTraceItCannotSee) {
  const StoredCrash crash;
  const TemporaryDirectory elsewhere;
  EXPECT_TRUE(RecoverAndTidy(elsewhere.path(), crash.pools()).empty());
  // Another container may have a directory of the same name.
  std::remove(crash.data_path().c_str());
  EXPECT_TRUE(RecoverAndTidy(crash.traces(), crash.pools()).empty());
  EXPECT_EQ(FilesIn(crash.pools(), ".pool").size(), 1u);
}

TEST(TidyTest, KeepsOnlyAFewPoolsThatCannotBeWrittenOut) {
  const StoredCrash crash;
  for (const char copy : {'2', '3', '4', '5'}) {
    std::string path = crash.pool_path();
    path[path.rfind('1')] = copy;
    WriteFile(path, StoredCrash::Stored("crashed.pool"));
  }
  std::signal(SIGXFSZ, SIG_IGN);
  {
    const ScopedLimit full(RLIMIT_FSIZE, 1);
    Recover(crash.traces(), crash.pools());
    EXPECT_EQ(FilesIn(crash.pools(), ".pool").size(), 5u);
    RecoverAndTidy(crash.traces(), crash.pools());
  }
  EXPECT_EQ(FilesIn(crash.pools(), ".pool").size(), 3u);
}

TEST(TidyTest, RemovesADamagedPoolButNotOneOfAnotherRelease) {
  const StoredCrash damaged(PoolWith(0, 'x'));
  const StoredCrash newer(
      PoolWith(offsetof(PoolHeader, version), kPoolVersion + 1));
  for (const StoredCrash* crash : {&damaged, &newer}) {
    EXPECT_NE(RecoverAndTidy(crash->traces(), crash->pools()).at(0).error, "");
    EXPECT_EQ(access(crash->pool_path().c_str(), F_OK) == 0, crash == &newer);
  }
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
