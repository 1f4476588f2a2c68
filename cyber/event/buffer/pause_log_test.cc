#include "cyber/event/buffer/pause_log.h"

#include <atomic>
#include <cstdint>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

using Ticks = std::vector<uint64_t>;

// Returns the ticks of the edges from `*next` on, and advances `next`.
Ticks ReadAll(const PauseLog& log, uint64_t* next) {
  Ticks ticks;
  for (PauseLog::Edge edge; log.Read(*next, &edge); *next = edge.next) {
    ticks.push_back(edge.ticks);
  }
  return ticks;
}

// Pause n, counted from 1, lasts from 10n to 10n + 5.
void AddPauses(uint64_t count, PauseLog* log) {
  for (uint64_t n = 1; n <= count; ++n) {
    log->Hold(10 * n);
    log->Release(10 * n + 5);
  }
}

TEST(PauseLogTest, APauseLastsFromItsFirstHoldToItsLatestRelease) {
  PauseLog log = {};
  uint64_t next = 0;
  EXPECT_EQ(ReadAll(log, &next), Ticks{});
  log.Hold(10);
  log.Hold(20);
  log.Release(40);
  EXPECT_EQ(ReadAll(log, &next), Ticks{10});
  log.Release(30);  // This thread was preempted after it read the clock.
  EXPECT_EQ(ReadAll(log, &next), Ticks{40});
}

TEST(PauseLogTest, ReusedSlotsShowNothingOfTheirEarlierPauses) {
  PauseLog log = {};
  uint64_t next = 0;
  // The ticks fall, as they do when the counter restarts.
  for (uint64_t ticks = 10000; ticks > 0; ticks -= 10) {
    log.Hold(ticks);
    log.Release(ticks + 5);
    ASSERT_EQ(ReadAll(log, &next), (Ticks{ticks, ticks + 5}));
  }
}

TEST(PauseLogTest, HoldsItsCapacityAndAPauseInProgress) {
  PauseLog log = {};
  AddPauses(PauseLog::kCapacity, &log);
  log.Hold(1000);
  uint64_t next = 0;
  const Ticks ticks = ReadAll(log, &next);
  ASSERT_EQ(ticks.size(), 2 * PauseLog::kCapacity + 1);
  EXPECT_EQ(ticks.front(), 10u);
  EXPECT_EQ(ticks.back(), 1000u);
}

TEST(PauseLogTest, OverwrittenPausesAreCoveredByOne) {
  for (const uint64_t count : {PauseLog::kCapacity + 1, uint64_t{1000}}) {
    PauseLog log = {};
    AddPauses(count, &log);
    Ticks ends_onwards;
    for (uint64_t n = count - PauseLog::kCapacity + 1; n <= count; ++n) {
      ends_onwards.insert(ends_onwards.end(), {10 * n, 10 * n + 5});
    }
    ends_onwards.erase(ends_onwards.begin());

    uint64_t next = 1;  // This reader saw the first pause begin.
    EXPECT_EQ(ReadAll(log, &next), ends_onwards);
    next = 0;
    ends_onwards.insert(ends_onwards.begin(), 0);
    EXPECT_EQ(ReadAll(log, &next), ends_onwards);
  }
}

TEST(PauseLogTest, AReaderThatRacesWithHoldersMissesNoHeldMoment) {
  constexpr int kHolders = 3;
  PauseLog log = {};
  std::atomic<uint64_t> clock{1};
  std::atomic<int> finished{0};
  Ticks held[kHolders];
  Ticks edges;
  OnThreads(kHolders + 1, [&](int thread) {
    if (thread < kHolders) {
      for (int i = 0; i < 20000; ++i) {
        log.Hold(clock++);
        held[thread].push_back(clock++);
        log.Release(clock++);
      }
      ++finished;
      return;
    }
    uint64_t next = 0;
    for (bool is_last = false; !is_last;) {
      is_last = finished == kHolders;
      const Ticks more = ReadAll(log, &next);
      edges.insert(edges.end(), more.begin(), more.end());
    }
  });
  ASSERT_EQ(edges.size() % 2, 0u);
  for (const Ticks& moments : held) {
    size_t begin = 0;
    for (const uint64_t moment : moments) {
      while (edges.at(begin + 1) < moment) {
        begin += 2;
      }
      ASSERT_LT(edges[begin], moment);
    }
  }
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
