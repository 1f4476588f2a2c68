// Tests the recorder on real files: rotation, retention and failing disks.

#include "cyber/event/runtime/recorder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/event/recovery.h"
#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/trace_reader.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

using test_support::Eventually;
using test_support::ReadFile;
using test_support::TemporaryDirectory;
using test_support::WriteFile;

using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

// A recorder with one writer, which numbers its events from 0.
class Recording {
 public:
  explicit Recording(const RecorderOptions& options)
      : recorder_(Recorder::Start(options, &clock_)) {
    writer_.Attach(recorder_->context());
  }
  ~Recording() { writer_.Detach(); }

  Recorder* operator->() const { return recorder_.get(); }

  void Add(int events) {
    for (int i = 0; i < events; ++i) {
      writer_.Append({RecordKind::kTransport, 0, 1, offered_++, 0},
                     clock_.Ticks(), nullptr);
    }
  }

  void Write(int events) {
    Add(events);
    EXPECT_TRUE(recorder_->Flush());
  }

  // Fills this many parts, provided that their limit is kSmallPart.
  void WriteParts(int parts) {
    for (int i = 0; i < parts; ++i) {
      Write(1);
    }
  }

  void Mark() { EXPECT_TRUE(writer_.AppendMark(clock_.Ticks(), "incident")); }
  void Pause() { recorder_->pause_log()->Hold(clock_.Sample().ticks); }
  void Resume() { recorder_->pause_log()->Release(clock_.Sample().ticks); }

 private:
  SystemTickClock clock_;
  const std::unique_ptr<Recorder> recorder_;
  ThreadWriter writer_;
  uint64_t offered_ = 0;
};

// A part of this size has room for its two stamps and one event.
constexpr uint64_t kSmallPart = 90;

class RecorderTest : public testing::Test {
 protected:
  RecorderTest() {
    options_.directory = traces_.path();
    options_.pool_directory = pools_.path();
    options_.pool_bytes = 1 << 20;
    options_.disk_timeout = std::chrono::seconds(30);
    options_.look_up = [](RecordKind, uint64_t) { return std::string("/a"); };
  }

  Trace Written() const { return Trace(traces_.path()); }

  const TemporaryDirectory traces_;
  const TemporaryDirectory pools_;
  RecorderOptions options_;
};

TEST_F(RecorderTest, EachPartIsAValidTraceWithinItsLimit) {
  options_.max_part_bytes = 200000;
  Recording(options_).Add(20000);
  const Trace trace = Written();
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(20000));
  ASSERT_GT(trace.parts.size(), 3u);
  for (size_t i = 0; i < trace.parts.size(); ++i) {
    EXPECT_LE(ReadFile(trace.parts[i].path).size(), options_.max_part_bytes);
    EXPECT_EQ(trace.parts[i].meta.part(), i);
    EXPECT_EQ(trace.parts[i].meta.run_id(), trace.parts[0].meta.run_id());
    EXPECT_EQ(trace.parts[i].meta.continued(), i + 1 < trace.parts.size());
  }
  EXPECT_EQ(FilesIn(traces_.path(), ".spare").size(), 0u);
}

TEST_F(RecorderTest, EachPartThatAPauseSpansSaysSo) {
  options_.max_part_bytes = kSmallPart;
  {
    Recording recording(options_);
    recording.WriteParts(1);
    recording.Pause();
    recording.Write(0);
    recording.WriteParts(1);  // This call was under way when the pause began.
    recording.Resume();
    recording.WriteParts(2);
  }
  const std::vector<TracePart> parts = Written().parts;
  ASSERT_EQ(parts.size(), 4u);
  for (int i = 0; i < 2; ++i) {
    ASSERT_EQ(parts[i].meta.pauses_size(), 1);
  }
  EXPECT_GE(parts[0].meta.pauses(0).begin_ns(), parts[0].lines.at(0).stamp);
  EXPECT_FALSE(parts[0].meta.pauses(0).has_end_ns());
  EXPECT_EQ(parts[1].meta.pauses(0).begin_ns(), parts[1].opening);
  // A pass may come between the resume and the next event.
  const bool has_ended = parts[1].meta.pauses(0).has_end_ns();
  ASSERT_EQ(parts[2].meta.pauses_size(), has_ended ? 0 : 1);
  const uint64_t end_ns = parts[has_ended ? 1 : 2].meta.pauses(0).end_ns();
  EXPECT_GE(end_ns, parts[1].lines.at(0).stamp);
  EXPECT_LE(end_ns, parts[2].lines.at(0).stamp);
  EXPECT_EQ(parts[3].meta.pauses_size(), 0);
  EXPECT_FALSE(parts[3].meta.has_continued());
}

TEST_F(RecorderTest, APartWhoseFileIsChangedHandsOnItsPause) {
  CaptureStderr();
  {
    Recording recording(options_);
    recording.Write(1);
    recording.Pause();
    recording.Write(0);
    WriteFile(recording->trace_path(), "1\n");
  }
  EXPECT_TRUE(Contains(GetCapturedStderr(), "was removed or changed"));
  const std::vector<TracePart> parts = Written().parts;
  ASSERT_EQ(parts.size(), 2u);
  EXPECT_TRUE(parts[0].meta.continued());
  EXPECT_FALSE(parts[1].meta.has_continued());
  ASSERT_EQ(parts[1].meta.pauses_size(), 1);
  EXPECT_FALSE(parts[1].meta.pauses(0).has_end_ns());
  EXPECT_EQ(FilesIn(traces_.path(), ".spare").size(), 0u);
}

TEST_F(RecorderTest, DeletesItsOldestPartsAndThoseOfItsEarlierRuns) {
  options_.max_part_bytes = kSmallPart;
  options_.retention.max_files = 3;
  Recording(options_).WriteParts(6);
  EXPECT_EQ(Written().seqs, (std::vector<uint64_t>{3, 4, 5}));
  Recording(options_).WriteParts(2);
  EXPECT_EQ(Written().seqs, (std::vector<uint64_t>{5, 0, 1}));
  EXPECT_EQ(FilesIn(traces_.path(), ".meta").size(), 3u);
}

TEST_F(RecorderTest, ARunThatHasJustEndedIsNewerThanOurOlderParts) {
  options_.max_part_bytes = kSmallPart;
  const RecorderOptions other_run = options_;
  options_.retention.max_files = 3;
  {
    Recording recording(options_);
    recording.WriteParts(6);
    ASSERT_TRUE(Eventually(
        [&] { return FilesIn(traces_.path(), ".data").size() == 3; }));
    Recording(other_run).WriteParts(1);
  }
  EXPECT_THAT(Written().seqs, testing::UnorderedElementsAre(4, 5, 0));
}

TEST_F(RecorderTest, DeletesNothingOfAnotherProgramOrOfALiveProcess) {
  options_.max_part_bytes = kSmallPart;
  Recording(options_).WriteParts(1);
  const std::string others = FilesIn(traces_.path(), ".meta").at(0);
  std::string meta = ReadFile(others);
  WriteFile(others, meta.replace(meta.find("program: \"") + 10, 16, "1"));
  Recording live(options_);
  live.WriteParts(3);

  options_.retention.max_files = 1;
  Recording(options_).WriteParts(9);
  EXPECT_EQ(Written().seqs, (std::vector<uint64_t>{0, 0, 1, 2, 8}));
  EXPECT_TRUE(Recover(traces_.path(), pools_.path()).empty());
}

TEST_F(RecorderTest, KeepsThePartsAroundTheNewestMarks) {
  options_.max_part_bytes = kSmallPart;
  options_.retention = {2, 3};
  {
    Recording recording(options_);
    for (int incident = 0; incident < 2; ++incident) {
      recording.WriteParts(5);
      recording.Mark();
      recording.Write(0);
      recording.WriteParts(5);
    }
  }
  EXPECT_EQ(Written().seqs, (std::vector<uint64_t>{13, 14, 15, 18, 19}));
}

TEST_F(RecorderTest, ALimitThatOpenPartsExceedCostsNoIncident) {
  {
    Recording marked(options_);
    marked.Mark();
    marked.Write(1);
  }
  Recording neighbour(options_);
  neighbour.Write(20000);
  options_.retention = {0, 12, 500000};
  CaptureStderr();
  Recording(options_).WriteParts(1);
  const std::string log = GetCapturedStderr();
  EXPECT_EQ(CountLines(log), 1u) << log;
  EXPECT_TRUE(Contains(log, "stays above max_dir_mb")) << log;
  EXPECT_EQ(Written().parts.at(0).meta.marks_size(), 1);
}

TEST_F(RecorderTest, AFullDiskGetsOneErrorExactCountsAndNoHalfLine) {
  CaptureStderr();
  {
    Recording recording(options_);
    for (int round = 0; round < 5; ++round) {
      recording.Write(100);
      const ScopedLimit full(RLIMIT_FSIZE,
                             ReadFile(recording->trace_path()).size() + 50);
      recording.Write(100);
    }
    recording.Write(1);
    EXPECT_EQ(recording->dropped(), 5 * 99u);
  }
  const std::string log = GetCapturedStderr();
  EXPECT_EQ(CountLines(log), 1u) << log;
  const Trace trace = Written();
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.written, 5 * 101u + 1);
  EXPECT_EQ(trace.dropped, 5 * 99u);
  EXPECT_EQ(trace.seqs.back(), 1000u);
}

TEST_F(RecorderTest, GoesOnInANewPartWhenItsDirectoryVanishes) {
  CaptureStderr();
  {
    Recording recording(options_);
    recording.Write(2);
    std::rename(traces_.path().c_str(), (pools_.path() + "/moved").c_str());
    recording.Write(2);
  }
  const std::string log = GetCapturedStderr();
  EXPECT_EQ(CountLines(log), 1u) << log;
  EXPECT_TRUE(Contains(log, "was removed or changed")) << log;
  EXPECT_EQ(Written().seqs, (std::vector<uint64_t>{2, 3}));
  EXPECT_TRUE(Written().IsComplete());
}

TEST_F(RecorderTest, AHungDiskHoldsUpNeitherWritersNorExit) {
  options_.disk_timeout = std::chrono::milliseconds(20);
  options_.block_when_full = true;
  Recording recording(options_);
  ASSERT_TRUE(Eventually([&] { return recording->Flush(); }));
  // Opening a pipe that has no reader blocks, as a hung disk would.
  const std::string spare = FilesIn(traces_.path(), ".spare").at(0);
  std::remove(spare.c_str());
  ASSERT_EQ(mkfifo(spare.c_str(), 0600), 0);
  recording.Add(1);
  EXPECT_FALSE(recording->Flush());

  EXPECT_TRUE(Eventually([&] {
    recording.Add(10000);
    return recording->dropped() > 0;
  }));
  CaptureStderr();
  recording->Stop();
  EXPECT_TRUE(Contains(GetCapturedStderr(), "does not answer"));
  EXPECT_EQ(FilesIn(pools_.path(), ".pool").size(), 1u);

  const File reader(spare, O_RDONLY | O_NONBLOCK);
  EXPECT_TRUE(
      Eventually([&] { return FilesIn(pools_.path(), ".pool").empty(); }));
}

TEST_F(RecorderTest, EachCompactPartHasItsOwnDictionary) {
  options_.format = TraceFormat::kCompact;
  options_.max_part_bytes = 1000;
  {
    Recording recording(options_);
    for (int batch = 0; batch < 60; ++batch) {
      recording.Write(50);
    }
  }
  const Trace trace = Written();
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(3000));
  ASSERT_GT(FilesIn(traces_.path(), ".trace").size(), 3u);
  for (const TracePart& part : trace.parts) {
    EXPECT_LE(ReadFile(part.path).size(), options_.max_part_bytes);
  }
}

TEST_F(RecorderTest, ACompactPartThatReplacesALostOneStandsAlone) {
  options_.format = TraceFormat::kCompact;
  CaptureStderr();
  {
    Recording recording(options_);
    recording.WriteParts(5);
    std::remove(recording->trace_path().c_str());
    recording.Write(1);
  }
  EXPECT_TRUE(Contains(GetCapturedStderr(), ".trace was removed or changed"));
  EXPECT_EQ(Written().seqs, std::vector<uint64_t>{5});
}

TEST_F(RecorderTest, AFullDiskLeavesNoHalfBlockAndNoGapInADictionary) {
  options_.format = TraceFormat::kCompact;
  CaptureStderr();
  {
    Recording recording(options_);
    for (int round = 0; round < 5; ++round) {
      // This many events keep the limit above the size of the .meta file.
      recording.Write(2000);
      const ScopedLimit full(RLIMIT_FSIZE,
                             ReadFile(recording->trace_path()).size() + 15);
      recording.Write(100);
    }
    recording.Write(1);
  }
  EXPECT_EQ(CountLines(GetCapturedStderr()), 1u);
  const Trace trace = Written();
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.written, 10001u);
  EXPECT_EQ(trace.dropped, 500u);
  EXPECT_EQ(trace.seqs.back(), 10500u);
}

TEST_F(RecorderTest, DeletesOldPartsOfEitherFormat) {
  options_.max_part_bytes = 1;
  options_.retention.max_files = 2;
  for (const TraceFormat format :
       {TraceFormat::kText, TraceFormat::kCompact, TraceFormat::kText}) {
    options_.format = format;
    Recording(options_).WriteParts(3);
    EXPECT_EQ(Written().seqs, (std::vector<uint64_t>{1, 2}));
    EXPECT_EQ(FilesIn(traces_.path(), FileFormat::Of(format).extension).size(),
              2u);
  }
}

TEST_F(RecorderTest, WithoutSharedMemoryItWarnsOnceAndRecords) {
  options_.pool_directory += "/absent";
  CaptureStderr();
  Recording(options_).Add(10);
  const std::string log = GetCapturedStderr();
  EXPECT_EQ(CountLines(log), 1u) << log;
  EXPECT_TRUE(Contains(log, "recording into ordinary memory")) << log;
  EXPECT_EQ(Written().seqs, CountTo(10));
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
