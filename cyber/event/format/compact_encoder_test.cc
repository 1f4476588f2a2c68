// Reads the encoder's output with protobuf's generated code. The analyser's
// tests take random events through the encoder and the decoder.

#include "cyber/event/format/compact_encoder.h"

#include <cstdint>
#include <string>
#include <vector>

#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

#include "cyber/event/format/compact_frame.h"
#include "cyber/event/format/compact_trace.pb.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

Text View(const std::string& text) { return {text.data(), text.size()}; }

template <size_t kSize>
EventName Interned(const char (&name)[kSize]) {
  return {{name, kSize - 1}, /*is_interned=*/true};
}

std::string BytesOf(const EncodedBatch& batch) {
  return {batch.bytes.data, batch.bytes.size};
}

compact::Block BlockOf(const EncodedBatch& batch) {
  compact::Trace trace;
  EXPECT_TRUE(trace.ParseFromString(BytesOf(batch)));
  EXPECT_EQ(trace.blocks_size(), 1);
  return trace.blocks(0);
}

std::string Normalized(const std::string& block_text) {
  compact::Block block;
  EXPECT_TRUE(
      google::protobuf::TextFormat::ParseFromString(block_text, &block));
  return block.DebugString();
}

// Encodes one event of the task `name`.
EncodedBatch BatchOf(const std::string& name, CompactEncoder* encoder) {
  CompactEncoder::BatchBuilder builder = encoder->BeginBatch();
  builder.Add(SchedFields{0, 1, {View(name), false}, -1, 0, 1000});
  return builder.Finish();
}

std::string NamesIn(const EncodedBatch& batch) {
  const compact::Block block = BlockOf(batch);
  std::string names = std::to_string(block.first_subject());
  for (const compact::Subject& subject : block.subjects()) {
    names += subject.name();
  }
  return names;
}

TEST(CompactEncoderTest, AFileParsesAsOneMessage) {
  CompactEncoder encoder;
  const std::string file = CompactEncoder::Opening(7) +
                           BytesOf(BatchOf("a", &encoder)) +
                           CompactEncoder::Closing(UINT64_MAX);
  compact::Trace trace;
  ASSERT_TRUE(trace.ParseFromString(file));
  EXPECT_EQ(trace.checksums_size(), 3);
  ASSERT_EQ(trace.blocks_size(), 3);
  EXPECT_EQ(trace.blocks(0).opening().version(), 1u);
  EXPECT_EQ(trace.blocks(0).opening().opened_ns(), 7u);
  EXPECT_EQ(trace.blocks(2).closed_ns(), UINT64_MAX);
  EXPECT_EQ(CompactEncoder::CountEvents(View(file)), 1u);
  EXPECT_EQ(CompactEncoder::Closing(UINT64_MAX).size(),
            CompactEncoder::kMaxClosingBytes);
}

TEST(CompactEncoderTest, EncodesEveryKindOfFields) {
  const EventName in = Interned("in");
  const EventName reader = Interned("reader");
  const MessageFields input = {in, 9, 40};
  CompactEncoder encoder;
  CompactEncoder::BatchBuilder builder = encoder.BeginBatch();
  builder.Add(StageFields{6, input, 100});
  builder.Add(CallbackFields{9, input, 101, reader});
  builder.Add(SendFields{{Interned("out"), 8, 1},
                         103,
                         &input,
                         1,
                         true,
                         reader,
                         /*work_ns=*/2});
  builder.Add(SchedFields{0, 2, {View("reader"), false}, 3, -1, 102});
  builder.Add(
      TransportFields{1, 7, in, 0, uint64_t{1} << 40, true, View("a\tb")});
  const EncodedBatch batch = builder.Finish();
  EXPECT_EQ(batch.events, 5u);
  EXPECT_EQ(BlockOf(batch).DebugString(), Normalized(R"(
    events: [0, 17, 34, 11, 4]  kind_bits: 3  first_ns: 100  dictionary_id: 100
    subjects { name: "in" writer_id: 9 }
    subjects { name: "reader" }
    subjects { name: "out" writer_id: 8 }
    subjects { name: "in" }
    kinds { type: 1 id: 6 lists_seq_step: true }
    kinds { type: 1 id: 9 reader: 1 }
    kinds { type: 1 subject: 2 seq_step: 1
            lists_causes: true omits_causes: true task: 1 }
    kinds { id: 2 subject: 1 processor: 3 }
    kinds { type: 1 id: 7 subject: 3 lists_stamp: true lists_adder: true }
    seq_steps: 40  stamps: 0x10000000000  adders: "a\\x09b"
    causes: [2, 1, 0, 0])"));
}

TEST(CompactEncoderTest, ListsUsages) {
  const EventName task = Interned("task");
  const MessageFields message = {task, 0, 0};
  const ThreadUsage plain = {2001, 0, 0, 70, 0, 1, 1, 0, false};
  const ThreadUsage rich = {3000, 4000, 5000, 68, 6, -1, 3, 2, true};
  const Handover handover = {7, 8, plain};
  CompactEncoder encoder;
  CompactEncoder::BatchBuilder builder = encoder.BeginBatch();
  builder.Add(RunEndFields{{0, 2, task, -1, -1, 0}, plain, 9000});
  builder.Add(CallbackFields{10, message, 0, task, &plain});
  builder.Add(
      SendFields{message, 0, nullptr, 0, false, task, 0, &rich, &handover});
  EXPECT_EQ(BlockOf(builder.Finish()).DebugString(), Normalized(R"(
    events: [0, 1, 2]  kind_bits: 2  first_ns: 0
    subjects { name: "task" }
    kinds { id: 2 lists_usage: true }
    kinds { type: 1 id: 10 reader: 0 lists_usage: true }
    kinds { type: 1 lists_causes: true task: 0 lists_usage: true }
    causes: [0, 0]
    usages: [67, 3, 140, 2, 9]
    usages: [0, 3]
    usages: [959, 3, 3, 4, 7, 4, 5, 2, 6, 7, 8]  usages: [3, 3, 4, 3])"));
}

TEST(CompactEncoderTest, ThreadsAddNothingToTheDictionary) {
  CompactEncoder encoder;
  CompactEncoder::BatchBuilder builder = encoder.BeginBatch();
  for (uint32_t thread = 1; !builder.is_full(); thread += 1000) {
    builder.Add(RunEndFields{{0, 2, Interned("task"), -1, 4, 0},
                             {1, 2, 3, thread, 4, 5, 6, 1, false},
                             0});
  }
  EXPECT_EQ(BlockOf(builder.Finish()).kinds_size(), 1);
}

TEST(CompactEncoderTest, AStopNeedsNoEventAndNoDictionary) {
  CompactEncoder encoder;
  const auto stop = [&encoder] {
    CompactEncoder::BatchBuilder builder = encoder.BeginBatch();
    builder.Add(StopFields{9, 2, 3});
    return builder.Finish();
  };
  const EncodedBatch alone = stop();
  const std::string bytes = BytesOf(alone);
  EXPECT_EQ(alone.events, 0u);
  EXPECT_EQ(CompactEncoder::CountEvents(alone.bytes), 0u);
  EXPECT_EQ(BlockOf(alone).DebugString(),
            Normalized("stops { stamp_ns: 9 min_ns: 2 max_ns: 3 }"));
  EXPECT_EQ(BytesOf(encoder.Restate()), bytes);

  const EncodedBatch first = BatchOf("a", &encoder);
  EXPECT_EQ(BlockOf(first).dictionary_distance(), 0u);
  EXPECT_EQ(BlockOf(first).stops_size(), 0);
  stop();
  EXPECT_EQ(BlockOf(BatchOf("a", &encoder)).dictionary_distance(),
            first.bytes.size + bytes.size());
}

TEST(CompactEncoderTest, GivesEachEntryInTwoBlocks) {
  CompactEncoder encoder;
  EXPECT_EQ(NamesIn(BatchOf("a", &encoder)), "0a");
  EXPECT_EQ(NamesIn(BatchOf("b", &encoder)), "0ab");
  EXPECT_EQ(encoder.BeginBatch().Finish().bytes.size, 0u);
  EXPECT_EQ(NamesIn(BatchOf("a", &encoder)), "1b");
  EXPECT_EQ(NamesIn(BatchOf("a", &encoder)), "0");
}

TEST(CompactEncoderTest, RestartAndRestateNeedNoEarlierBatch) {
  CompactEncoder encoder;
  for (const char* name : {"a", "b", "b", "c"}) {
    BatchOf(name, &encoder);
  }
  const EncodedBatch restated = encoder.Restate();
  const size_t restated_size = restated.bytes.size;
  EXPECT_EQ(restated.events, 1u);
  EXPECT_EQ(NamesIn(restated), "0abc");
  EXPECT_EQ(BlockOf(restated).dictionary_distance(), 0u);

  const compact::Block next = BlockOf(BatchOf("a", &encoder));
  EXPECT_EQ(next.subjects_size(), 3);
  EXPECT_EQ(next.dictionary_distance(), restated_size);

  encoder.Restart();
  const EncodedBatch fresh = BatchOf("b", &encoder);
  EXPECT_EQ(NamesIn(fresh), "0b");
  EXPECT_EQ(BlockOf(fresh).dictionary_distance(), 0u);
  EXPECT_NE(BlockOf(fresh).dictionary_id(), next.dictionary_id());
}

TEST(CompactEncoderTest, ADictionaryDoesNotLastForEver) {
  CompactEncoder encoder;
  for (int i = 0; i < 3000; ++i) {
    ASSERT_LT(BlockOf(BatchOf("a", &encoder)).dictionary_distance(), 32u << 10);
  }
}

TEST(CompactEncoderTest, TheLongestEventsFitAFrame) {
  CompactEncoder encoder;
  uint64_t writer_id = 0;
  const std::string name(kMaxTextBytes, '\n');
  const EventName longest = {View(name), false};
  for (int i = 0; i < 10; ++i) {
    CompactEncoder::BatchBuilder builder = encoder.BeginBatch();
    while (!builder.is_full()) {
      std::vector<MessageFields> causes(3 * i + 5, {longest, 0, INT64_MAX});
      for (MessageFields& cause : causes) {
        cause.writer_id = ++writer_id;
      }
      builder.Add(SendFields{{longest, ++writer_id, INT64_MAX},
                             writer_id << 50,
                             causes.data(),
                             causes.size(),
                             false,
                             longest,
                             UINT64_MAX});
    }
    builder.Finish();
    EXPECT_LT(encoder.Restate().bytes.size, kMaxFrameBytes / 2);
  }
}

TEST(CompactEncoderTest, AShortWriteKeepsOnlyWholeFrames) {
  CompactEncoder encoder;
  CompactEncoder::BatchBuilder builder = encoder.BeginBatch();
  for (uint64_t i = 0; !builder.is_full(); ++i) {
    builder.Add(StageFields{6, {Interned("c"), 1, i}, i * i});
  }
  const EncodedBatch batch = builder.Finish();
  EXPECT_EQ(CompactEncoder::CountEvents(batch.bytes), batch.events);
  EXPECT_EQ(CompactEncoder::IntactPrefixSize(batch.bytes), batch.bytes.size);
  EXPECT_EQ(
      CompactEncoder::IntactPrefixSize(Clip(batch.bytes, batch.bytes.size - 1)),
      0u);
  EXPECT_EQ(CompactEncoder::CountEvents({nullptr, 0}), 0u);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
