#include "cyber/event/buffer/journal.h"

#include "gtest/gtest.h"

#include "cyber/event/testing/in_memory_recorder.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

Journal::BatchResult BatchOf(size_t bytes) {
  return {bytes, 1, 0, 10, kStartNs + 10};
}

TEST(JournalTest, WhatWasStagedButNotCommittedIsUndone) {
  InMemoryRecorder recorder;
  Chunk* const chunk = recorder.pool.chunks();
  recorder.journal.StageBatch(BatchOf(100));
  recorder.journal.StageProgress(chunk, 5);
  recorder.journal.Commit();
  recorder.journal.StageBatch(BatchOf(100));
  recorder.journal.StageProgress(chunk, 9);

  Journal successor(recorder.pool);
  successor.UndoStagedProgress(recorder.pool);
  EXPECT_EQ(successor.checkpoint().part.size, 100u);
  successor.Commit();  // This reaches the epoch that the 9 was staged for.
  EXPECT_EQ(successor.Written(*chunk), 5u);
}

TEST(JournalTest, APartIsBeingCreatedOnlyUntilTheNextCommit) {
  InMemoryRecorder recorder;
  const PoolHeader& header = *recorder.pool.header();
  recorder.journal.CommitCreatingPart(42);
  EXPECT_EQ(header.checkpoint().creating_ns, 42u);
  recorder.journal.Commit();
  EXPECT_EQ(header.checkpoint().creating_ns, 0u);
}

TEST(JournalTest, EachDropIsCountedInOnePart) {
  InMemoryRecorder recorder;
  const PoolHeader& header = *recorder.pool.header();
  recorder.chunks.CountDrops(1);
  EXPECT_TRUE(recorder.journal.StagePoolDrops(1, 2));
  recorder.journal.Commit();
  EXPECT_EQ(header.checkpoint().part.dropped, 1u);

  recorder.journal.CommitNewPart({}, {});
  EXPECT_FALSE(recorder.journal.StagePoolDrops(2, 3));
  EXPECT_EQ(header.checkpoint().part.dropped, 0u);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
