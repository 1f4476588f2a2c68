// Reading .trace files: whole, damaged, hostile, and mixed with .data files.

#include "cyber/tools/cyber_perf/trace/compact_decoder.h"

#include <algorithm>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

#include "cyber/event/format/compact_encoder.h"
#include "cyber/event/format/text_encoder.h"
#include "cyber/tools/cyber_perf/testing/test_reading.h"
#include "cyber/tools/cyber_perf/testing/test_trace.h"

namespace apollo::cyber::perf {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;
using Strings = std::vector<std::string>;

Reading ReadAs(TraceFormat format, absl::string_view bytes,
               absl::string_view meta = "") {
  return Reading({TestDirectory().Add("a", format, bytes, meta)});
}

Reading ReadCompact(absl::string_view bytes, absl::string_view meta = "") {
  return ReadAs(TraceFormat::kCompact, bytes, meta);
}

// Leaves of each stamp what comes after the tests' epoch.
Strings Short(Strings events) {
  for (std::string& event : events) {
    const size_t at = event.find(" 18000");
    event.replace(at + 1, 19,
                  absl::StrCat(std::stoll(event.substr(at)) - kTestEpochNs));
  }
  return events;
}

std::string FrameOf(const std::string& block_text) {
  compact::Block block;
  EXPECT_TRUE(
      google::protobuf::TextFormat::ParseFromString(block_text, &block));
  std::string frame;
  event::AppendFrame(block.SerializeAsString(), &frame);
  return frame;
}

const std::string& Opening() {
  static const std::string frame = event::CompactEncoder::Opening(1);
  return frame;
}

TestTrace FlowTrace() {
  const TestMessage scan = {"/scan", 7, 40};
  TestTrace trace;
  trace.Receive(scan, 1).Callback("fusion", scan, 2, 9);
  trace.Send({"/out", 8, 1}, 5, {{scan, {"/imu", 0, 3}}, "fusion", 3});
  trace.Send({"/out", 8, 2}, 6, {{}, "", 4, /*omits_causes=*/true});
  trace.Send({"/out", 8, 3}, 7).Send("/out", 4, 8);
  return trace;
}

TEST(CompactTrace, ASendFollowsItsNotesWhichAreNoEvents) {
  const Reading reading = ReadCompact(FlowTrace().Close(10).Compact());
  EXPECT_THAT(
      Short(reading.events),
      ElementsAre("6 /scan@7 40 1", "8 /scan@7>fusion 40 2",
                  "9 /scan@7>fusion 40 2", "origin fusion 3 5",
                  "cause /scan@7 40 5", "cause /imu 3 5", "0 /out@8 1 5 all",
                  "origin  4 6", "0 /out@8 2 6 some", "0 /out@8 3 7 all",
                  "0 /out 4 8", "10 /scan@7>fusion 40 9"));
  EXPECT_EQ(reading.tally.events, 8);
  EXPECT_TRUE(reading.tally.closed);
  EXPECT_EQ(reading.file().opening_ns, kTestEpochNs);
  EXPECT_EQ(reading.file().first_event_ns, kTestEpochNs + 1);
  EXPECT_EQ(reading.file().last_ns, kTestEpochNs + 9);
  EXPECT_EQ(reading.file().closing_ns, kTestEpochNs + 10);
}

TEST(CompactTrace, UsagesAndStopsAreNoEventsEither) {
  const event::ThreadUsage rich = {1, 2000, 3000, 4, 5, -1, 6, 9, true};
  TestTrace trace;
  trace.Run("t", 1, 2, TaskState::READY, -1, TestUsage(0)).Stop(3, 1, 2);
  trace.Send({"/a", 0, 1}, 4, {{}, "", 0, false, rich, {{7, 8, TestUsage(9)}}});
  const Reading reading = ReadCompact(trace.Stop(kSecond, 5, 0).Compact());
  EXPECT_THAT(
      Short(reading.events),
      ElementsAre("1 t -1/0 1", "thread 100 on 0>0 2", "2 t -1/0 2",
                  "at most 2 3", "stop 1 3", "thread 100 on 0>0 4",
                  "cpu 1000 4", "waited 8 4", "taken 7 4", "thread 4 on -1>6 4",
                  "cpu 1000 4", "preempted 2000 4", "ready 3000 4",
                  "faults 5 blocked_on 0 undivided 4", "0 /a 1 4 all",
                  "at most 5 1000000000", "stop 5 1000000000"));
  EXPECT_EQ(reading.tally.events, 3);
  EXPECT_EQ(reading.tally.damaged_places, 0);
}

// Notes that parted from their events would pile up without a bound.
TEST(CompactTrace, ALateRunEndKeepsItsNotesPastAWakeUpOfItsThread) {
  event::CompactEncoder encoder;
  auto builder = encoder.BeginBatch();
  const auto step = [](int id, uint64_t at_ns) {
    return event::SchedFields{0,
                              id,
                              {{"t", 1}, false},
                              kFirstThreadProcessor,
                              0,
                              kTestEpochNs + at_ns};
  };
  builder.Add(step(3, 1));
  builder.Add(step(1, 9));
  builder.Add(event::RunEndFields{step(2, 5), TestUsage(0), 0});
  const event::Text bytes = builder.Finish().bytes;
  EXPECT_THAT(
      ReadCompact(Opening() + std::string(bytes.data, bytes.size)).events,
      ElementsAre(StartsWith("thread"), StartsWith("2"), StartsWith("3"),
                  StartsWith("1")));
}

TEST(Readers, TextNamesThemInItsAdders) {
  EXPECT_THAT(Short(ReadAs(TraceFormat::kText, FlowTrace().Text()).events),
              ElementsAre("6 /scan 40 1", "8 /scan>fusion 40 2",
                          "9 /scan>fusion 40 2", "0 /out 1 5", "0 /out 2 6",
                          "0 /out 3 7", "0 /out 4 8", "10 /scan>fusion 40 9"));
}

TEST(Readers, AChannelHasOnlySoMany) {
  TestTrace trace;
  for (int i = 0; i < kMaxReadersPerChannel + 3; ++i) {
    trace.ReaderStage(TransPerf::CALLBACK, absl::StrCat("r", i), {"/a", 0, 1},
                      i);
  }
  trace.ReaderStage(TransPerf::FETCH, "r0", {"/a", 0, 2}, 100);
  for (const Reading& reading : {ReadAs(TraceFormat::kText, trace.Text()),
                                 ReadCompact(trace.Compact())}) {
    const Strings events = Short(reading.events);
    EXPECT_THAT(Strings(events.end() - 5, events.end()),
                ElementsAre("9 /a>r63 1 63", "9 /a 1 64", "9 /a 1 65",
                            "9 /a 1 66", "8 /a>r0 2 100"));
    EXPECT_EQ(reading.tally.missing_variants, 3);
  }
}

TEST(CompactTrace, TooManyWritersFallBackToTheirChannel) {
  TestTrace trace;
  for (uint64_t writer = 1; writer <= kMaxVariantsPerProcess + 1; ++writer) {
    trace.Receive({"/a", writer, 1}, 1);
  }
  const Reading reading = ReadCompact(trace.Receive("/b", 1, 2).Compact());
  EXPECT_THAT(Short({reading.events.end() - 3, reading.events.end()}),
              ElementsAre("6 /a@50000 1 1", "6 /a 1 1", "6 /b 1 2"));
  EXPECT_EQ(reading.tally.missing_variants, 1);
}

// Encodes random events with every sort of number, name and adder.
template <typename Encoder>
std::string RandomFile(int seed) {
  std::mt19937_64 random(seed);
  const auto any_size = [&] { return random() >> random() % 64; };
  const Strings texts = {"",         "-", "a\tb\n",   "x ",
                         "end of r", "r", "\xff\x7f", std::string(1024, '\1')};
  const auto text = [&] {
    const std::string& chosen = texts[random() % texts.size()];
    return event::Text{chosen.data(), chosen.size()};
  };
  Encoder encoder;
  uint64_t stamp_ns = kTestEpochNs;
  uint64_t seq = 0;
  std::string file = Encoder::Opening(stamp_ns);
  for (int batch = 0; batch < 40; ++batch) {
    auto builder = encoder.BeginBatch();
    for (int left = random() % 12; left > 0; --left) {
      stamp_ns += any_size() >> 20;
      seq += random() % 4 == 0 ? any_size() : random() % 5 - 2;
      const uint64_t at_ns = random() % 30 == 0 ? any_size() : stamp_ns;
      const event::EventName name = {text(), /*is_interned=*/false};
      const auto id = static_cast<int>(random() % 12);
      const auto number = static_cast<int>(any_size() >> 33) - 2;
      if (const uint64_t shape = random() % 3; shape == 0) {
        builder.Add(event::SchedFields{0, id, name, number, id - 3, at_ns});
      } else if (shape == 1) {
        builder.Add(event::TransportFields{1, id, name, seq, at_ns,
                                           number % 2 == 0, text()});
      } else {
        builder.Add(event::CallbackFields{
            8 + id % 3, {name, 0, seq}, at_ns, {text(), false}});
      }
    }
    const event::Text bytes = builder.Finish().bytes;
    file.append(bytes.data, bytes.size);
  }
  return file + Encoder::Closing(stamp_ns);
}

TEST(CompactTrace, ReadsAsTheTextOfTheSameEventsDoes) {
  for (int seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    const Reading text =
        ReadAs(TraceFormat::kText, RandomFile<event::TextEncoder>(seed));
    const Reading compact =
        ReadCompact(RandomFile<event::CompactEncoder>(seed));
    ASSERT_THAT(text.events, SizeIs(testing::Gt(100)));
    ASSERT_EQ(compact.events, text.events);
    const auto counts = [](const FileTally& tally) {
      return std::tuple(tally.events, tally.unknown_events, tally.bad_lines,
                        tally.first_bad_line, tally.step_back_ns,
                        tally.step_back_line, tally.damage.size(), tally.closed,
                        tally.damaged_places);
    };
    ASSERT_EQ(counts(compact.tally), counts(text.tally));
  }
}

TEST(CompactTrace, NotesStayWithTheirSendThroughSortingAndMerging) {
  const TestDirectory directory;
  for (const int disorder_ns : {40, 4000, 400'000}) {
    std::mt19937 random(disorder_ns);
    event::CompactEncoder encoder;
    std::string file = Opening();
    for (uint64_t seq = 0; seq < 9000;) {
      auto builder = encoder.BeginBatch();
      for (int i = 0; i < 500; ++i, ++seq) {
        const uint64_t at_ns = kTestEpochNs + seq + random() % disorder_ns;
        const event::MessageFields message = {{{"/a", 2}, false}, 0, seq};
        const event::EventName task = {{"t", 1}, false};
        builder.Add(event::SchedFields{0, 3, task, 5, -2, at_ns - seq % 3});
        builder.Add(
            event::SendFields{message, at_ns, &message, 1, false, task, 5});
      }
      const event::Text bytes = builder.Finish().bytes;
      file.append(bytes.data, bytes.size);
    }
    directory.Add(absl::StrCat(disorder_ns), TraceFormat::kCompact, file);
  }
  const Strings events = Reading({directory.path()}).events;
  ASSERT_THAT(events, SizeIs(3 * 4 * 9000));
  for (size_t i = 0; i < events.size(); ++i) {
    if (events[i][0] == '0') {
      ASSERT_THAT(events[i - 2], StartsWith("origin"));
      ASSERT_EQ(absl::StrReplaceAll(events[i - 1], {{"cause", "0"}}) + " all",
                events[i]);
    }
  }
}

TEST(CompactTrace, AClockStepAppliesFromItsFrameOn) {
  TestTrace trace;
  trace.Send("/a", 1, 1).Send("/a", 2, kSecond + 2);
  const Strings frames = trace.Frames();
  const std::string meta = absl::StrCat(
      "clock_steps { before_ns: ", TestStamp(1), " step_ns: ", kSecond,
      " offset: ", frames[0].size() + frames[1].size(), " }");
  EXPECT_THAT(Short(ReadCompact(trace.Compact(), meta).events),
              ElementsAre("0 /a 1 1000000001", "0 /a 2 1000000002"));
}

// Each block has two events, and names a channel that the next uses too.
class DamagedTrace : public testing::Test {
 protected:
  static constexpr int kBlocks = 6;

  DamagedTrace() {
    TestTrace trace;
    for (int block = 1; block <= kBlocks; ++block) {
      trace.Send(absl::StrCat("/", block - 1), 2, TimeOf(block));
      trace.Send(absl::StrCat("/", block), 1, TimeOf(block) + 1);
    }
    frames_ = trace.Close(TimeOf(kBlocks + 1)).Frames();
    intact_ = ReadCompact(trace.Compact()).events;
  }

  static int64_t TimeOf(int block) { return block * kSecond; }

  Reading ReadWith(int block, const std::string& frame) const {
    Strings frames = frames_;
    frames[block] = frame;
    return ReadCompact(absl::StrJoin(frames, ""));
  }

  void ExpectOnlyLossOf(int block, const Reading& reading) const {
    Strings others = intact_;
    others.erase(others.begin() + 2 * block - 2, others.begin() + 2 * block);
    ASSERT_EQ(reading.events, others);
    ASSERT_EQ(reading.tally.damaged_places, 1);
    ASSERT_THAT(reading.tally.damage, SizeIs(1));
    const TimeSpan span = reading.tally.damage[0];
    EXPECT_EQ(span.begin_ns - kTestEpochNs,
              block == 1 ? 0 : TimeOf(block - 1) + 1);
    EXPECT_EQ(span.end_ns - kTestEpochNs, TimeOf(block + 1));
    EXPECT_FALSE(reading.tally.truncated);
  }

  Strings frames_;
  Strings intact_;
};

TEST_F(DamagedTrace, AChangedOrCutBlockCostsOnlyItself) {
  for (const int block : {1, 3, kBlocks}) {
    for (size_t at = 0; at < frames_[block].size(); ++at) {
      SCOPED_TRACE(absl::StrCat("block ", block, ", byte ", at));
      std::string frame = frames_[block];
      frame[at] ^= '\x81';
      ASSERT_NO_FATAL_FAILURE(ExpectOnlyLossOf(block, ReadWith(block, frame)));
      frame.resize(std::max<size_t>(at, 1));
      ASSERT_NO_FATAL_FAILURE(ExpectOnlyLossOf(block, ReadWith(block, frame)));
    }
  }
}

TEST_F(DamagedTrace, ABlockThatIsGoneIsNoticed) {
  ExpectOnlyLossOf(1, ReadWith(1, ""));
  ExpectOnlyLossOf(3, ReadWith(3, ""));
}

TEST_F(DamagedTrace, ALongRunOfZerosIsOnePlace) {
  const Reading reading = ReadWith(3, std::string(5 << 20, '\0'));
  ExpectOnlyLossOf(3, reading);
  EXPECT_EQ(reading.tally.damaged_bytes, 5 << 20);
}

TEST_F(DamagedTrace, ALostOpeningCostsNoEvent) {
  EXPECT_EQ(ReadWith(0, "garbage").events, intact_);
}

TEST_F(DamagedTrace, ACutEndIsTruncated) {
  frames_.pop_back();
  const Reading reading = ReadWith(kBlocks, frames_.back().substr(0, 20));
  EXPECT_EQ(reading.events, Strings(intact_.begin(), intact_.end() - 2));
  EXPECT_TRUE(reading.tally.truncated);
  EXPECT_TRUE(reading.tally.ends_in_damage);
  EXPECT_EQ(reading.file().last_ns, kTestEpochNs + TimeOf(kBlocks - 1) + 1);
}

TEST(CompactTrace, AnEventNeverTakesAKindFromAnotherDictionary) {
  const Reading reading = ReadCompact(
      Opening() + FrameOf(R"(events: 0 first_ns: 5 dictionary_id: 1
                 subjects { name: "old" } kinds { id: 1 })") +
      "two lost blocks" +
      FrameOf(
          "events: 0 first_ns: 6 dictionary_id: 2 dictionary_distance: 15"));
  EXPECT_THAT(reading.events, ElementsAre("1 old -1/-1 5"));
  EXPECT_EQ(reading.tally.damaged_places, 1);
}

TEST(CompactTrace, WhatALaterReleaseMayAddIsPassedOver) {
  compact::Block block;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(
      R"(events: [0, 1, 2] kind_bits: 2 first_ns: 5 subjects { name: "a" }
         kinds { type: 4 lists_seq_step: true } kinds { type: 1 id: 11 }
         kinds { type: 1 id: 6 seq_step: 1 } seq_steps: 7)",
      &block));
  block.mutable_unknown_fields()->AddLengthDelimited(40, "new column");
  block.mutable_kinds(2)->mutable_unknown_fields()->AddVarint(40, 1);
  std::string file = Opening();
  event::AppendFrame(block.SerializeAsString(), &file);
  event::AppendFrame("\xc0\x02\x01", &file);
  const Reading reading = ReadCompact(file);
  EXPECT_THAT(reading.events, ElementsAre("6 a 8 5"));
  EXPECT_EQ(reading.tally.events, 3);
  EXPECT_EQ(reading.tally.unknown_events, 2);
  EXPECT_EQ(reading.tally.damaged_places, 0);
}

TEST(CompactTrace, SaysWhyAFileCannotBeRead) {
  EXPECT_THAT(ReadCompact(FrameOf("opening { version: 2 }")).error,
              HasSubstr("format version 2 needs a newer cyber_perf"));
  EXPECT_THAT(ReadCompact(Opening().substr(0, 7) + "no block").error,
              HasSubstr("damaged throughout"));
  EXPECT_THAT(ReadCompact("").error, HasSubstr("empty"));
  const Reading cut = ReadCompact(Opening().substr(0, 12));
  EXPECT_FALSE(cut.file().has_stamps);
  EXPECT_TRUE(cut.tally.truncated);
}

TEST(CompactTrace, ABlockThatContradictsItselfIsDamage) {
  for (const char* fields : {
           "",
           "kinds { subject: 1 }",
           "kinds { reader: 9 }",
           "kinds { task: 9 }",
           "kinds {} kind_bits: 64",
           "kinds {} first_kind: 4294967295",
           "kinds {} first_subject: 100000",
           "kinds {} seq_steps: 1",
           "kinds { lists_seq_step: true }",
           "kinds { subject: 1 } subjects { name: 'a\\n' }",
           "kinds { lists_adder: true } adders: 'a\\t'",
           "kinds { lists_stamp: true }",
           "kinds { lists_adder: true }",
           "kinds { lists_causes: true } causes: [0, 0x8000000000000000]",
           "kinds { lists_causes: true } causes: [0, 1, 0x100000000, 0]",
           "kinds {} usages: [0, 0]",
           "kinds { lists_usage: true }",
           "kinds { lists_usage: true } usages: [1, 0]",
           "kinds { lists_usage: true } usages: [1024, 0]",
           "kinds { lists_usage: true } usages: [512, 0, 0, 0, 512, 0]",
       }) {
    const Reading reading = ReadCompact(
        Opening() + FrameOf(absl::StrCat("events: 0 subjects {} ", fields)));
    EXPECT_EQ(reading.tally.events, 0) << fields;
    EXPECT_EQ(reading.tally.damaged_places, 1) << fields;
  }
}

// Checksumming all that these headers announce would take minutes.
TEST(CompactTrace, FalseHeadersDoNotMakeReadingQuadratic) {
  std::string file = Opening();
  while (file.size() < 3 << 20) {
    file +=
        "\xf5\xc7\x1a"
        "CRC!\x0a\xff\xff\x1f";
  }
  file.append(1 << 20, '\0');
  const Reading reading = ReadCompact(file + FlowTrace().Frames()[1]);
  EXPECT_EQ(reading.tally.events, 8);
}

TEST(MixedFormats, PartsOfOneProcessMayDiffer) {
  const TestDirectory directory;
  directory.Add("1", TestTrace().Send("/a", 1, 1), "run_id: 'r' part: 0");
  directory.Add("2",
                TestTrace(2).Send("/a", 2, 3).SetFormat(TraceFormat::kCompact),
                "run_id: 'r' part: 1");
  const Reading reading({directory.path()});
  EXPECT_THAT(reading.catalog.processes(), SizeIs(1));
  EXPECT_THAT(reading.catalog.skipped(), IsEmpty());
  EXPECT_THAT(Short(reading.events), ElementsAre("0 /a 1 1", "0 /a 2 3"));
  EXPECT_THAT(Reading({directory.path() + "/cyber_perf_2.meta"}).events,
              SizeIs(1));
}

TEST(MixedFormats, APartInBothIsReadOnceAndFromTheCompactFile) {
  for (const char* meta : {"", "run_id: 'r'"}) {
    const TestDirectory directory;
    TestTrace trace = FlowTrace();
    directory.Add("a", trace, meta);
    directory.Add("a", trace.SetFormat(TraceFormat::kCompact));
    const Reading reading({directory.path()});
    EXPECT_EQ(reading.events, ReadCompact(trace.Compact()).events);
    ASSERT_THAT(reading.catalog.skipped(), SizeIs(1));
    EXPECT_THAT(reading.catalog.skipped()[0].text,
                HasSubstr("a.data: a copy of"));
  }
}

}  // namespace
}  // namespace apollo::cyber::perf
