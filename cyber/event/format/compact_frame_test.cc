#include "cyber/event/format/compact_frame.h"

#include <cstdint>
#include <string>

#include "gtest/gtest.h"

#include "cyber/event/format/crc32.h"
#include "cyber/event/format/wire_format.h"
#include "cyber/event/testing/helpers.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

Text View(const std::string& text) { return {text.data(), text.size()}; }

std::string FrameOf(const std::string& block) {
  std::string frame;
  AppendFrame(block, &frame);
  return frame;
}

TEST(Crc32Test, AgreesWithZlib) {
  EXPECT_EQ(Crc32(View("")), 0u);
  EXPECT_EQ(Crc32(View("123456789")), 0xcbf43926);
  EXPECT_EQ(Crc32(View("The quick brown fox jumps over the lazy dog")),
            0x414fa339u);
  EXPECT_EQ(Crc32(View(std::string(32, '\xff'))), 0xff6cab0b);
}

TEST(WireFormatTest, BothWritersOfVarintsAgree) {
  for (const uint64_t sample : SampleNumbers()) {
    const uint64_t number = sample % (uint64_t{1} << 56);
    char usual[kMaxVarintBytes];
    char quick[kMaxVarintBytes];
    ASSERT_EQ(std::string(quick, PutShortVarint(number, quick)),
              std::string(usual, PutVarint(number, usual)));
    ASSERT_EQ(ZigZag(FromZigZag(sample)), sample);
  }
}

TEST(FrameTest, EveryBeginningOfAFrameIsCut) {
  const std::string block(200, 'x');
  const std::string bytes = FrameOf(block) + "more";
  for (size_t size = 0; size < bytes.size() - 4; ++size) {
    ASSERT_EQ(Frame::At({bytes.data(), size}).shape, Frame::Shape::kCut);
  }
  const Frame frame = Frame::At(View(bytes));
  ASSERT_EQ(frame.shape, Frame::Shape::kWhole);
  EXPECT_TRUE(frame.HasRightChecksum());
  EXPECT_EQ(std::string(frame.block.data, frame.block.size), block);
}

TEST(FrameTest, NoFlippedBitGoesUnnoticed) {
  const std::string intact = FrameOf(std::string(40, 'x'));
  for (size_t bit = 0; bit < 8 * intact.size(); ++bit) {
    std::string bytes = intact + std::string(1 << 14, 'y');
    bytes[bit / 8] ^= 1 << bit % 8;
    const Frame frame = Frame::At(View(bytes));
    ASSERT_FALSE(frame.shape == Frame::Shape::kWhole &&
                 frame.HasRightChecksum());
  }
}

TEST(FrameTest, AFrameOverTheLimitIsNone) {
  EXPECT_EQ(Frame::At(View(FrameOf(std::string(kMaxFrameBytes, 'x')))).shape,
            Frame::Shape::kNone);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
