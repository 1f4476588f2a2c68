#include "cyber/event/format/text_encoder.h"

#include <cstdint>
#include <string>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

Text View(const std::string& text) { return {text.data(), text.size()}; }

std::string BytesOf(const EncodedBatch& batch) {
  return {batch.bytes.data, batch.bytes.size};
}

SchedFields SwapOut(Text task, uint64_t stamp_ns) {
  return {0, 2, {task, /*is_interned=*/false}, -1, 4, stamp_ns};
}

TEST(TextEncoderTest, AStampDoesNotDependOnTheOneBefore) {
  TextEncoder encoder;
  for (const uint64_t stamp : SampleNumbers()) {
    TextEncoder::BatchBuilder builder = encoder.BeginBatch();
    builder.Add(SwapOut({"t", 1}, stamp));
    ASSERT_EQ(BytesOf(builder.Finish()),
              "0\t2\tt\t-1\t4\t" + std::to_string(stamp) + '\n');
  }
}

TEST(TextEncoderTest, EscapesControlCharactersAndNothingElse) {
  const std::string name("a\tb\n\r\0\x7f \\é", 11);
  EXPECT_EQ(TextEncoder::ToLine(SwapOut(View(name), 5)),
            "0\t2\ta\\x09b\\x0a\\x0d\\x00\\x7f \\é\t-1\t4\t5");
}

TEST(TextEncoderTest, AFullBatchHoldsTheLongestEventsWhole) {
  const std::string text(kMaxTextBytes, '\n');
  const TransportFields longest = {INT32_MIN,  INT32_MIN,  {View(text), false},
                                   UINT64_MAX, UINT64_MAX, true,
                                   View(text)};
  TextEncoder encoder;
  TextEncoder::BatchBuilder builder = encoder.BeginBatch();
  std::string expected;
  while (!builder.is_full()) {
    builder.Add(longest);
    expected += TextEncoder::ToLine(longest) + '\n';
  }
  const EncodedBatch batch = builder.Finish();
  EXPECT_EQ(BytesOf(batch), expected);
  EXPECT_GT(batch.events, 1u);
  EXPECT_EQ(TextEncoder::CountEvents(batch.bytes), batch.events);
}

TEST(TextEncoderTest, AShortWriteKeepsOnlyWholeLines) {
  EXPECT_EQ(TextEncoder::IntactPrefixSize(View("")), 0u);
  EXPECT_EQ(TextEncoder::IntactPrefixSize(View("ab")), 0u);
  EXPECT_EQ(TextEncoder::IntactPrefixSize(View("ab\n")), 3u);
  EXPECT_EQ(TextEncoder::IntactPrefixSize(View("ab\ncd\ne")), 6u);
}

TEST(TextEncoderTest, TheLongestClosingStampFitsItsLimit) {
  EXPECT_EQ(TextEncoder::Closing(UINT64_MAX).size(),
            TextEncoder::kMaxClosingBytes);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
