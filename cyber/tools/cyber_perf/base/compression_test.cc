#include "cyber/tools/cyber_perf/base/compression.h"

#include <random>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

struct Result {
  std::string bytes;
  bool is_damaged = false;
  bool is_cut = false;
};

class CodecTest : public testing::TestWithParam<Compression> {
 protected:
  template <typename Make>
  static Result Through(Make make, absl::string_view input, size_t piece) {
    Result result;
    const auto codec = make(GetParam(), [&](absl::string_view bytes) {
      absl::StrAppend(&result.bytes, bytes);
      return absl::OkStatus();
    });
    for (size_t i = 0; i < input.size() && !result.is_damaged; i += piece) {
      result.is_damaged = !codec->Add(input.substr(i, piece)).ok();
    }
    result.is_cut = !result.is_damaged && !codec->Finish().ok();
    return result;
  }

  static std::string Pack(absl::string_view plain) {
    return Through(Codec::Compressor, plain, 200'000).bytes;
  }
  static Result Unpack(absl::string_view packed, size_t piece = 1 << 20) {
    return Through(Codec::Decompressor, packed, piece);
  }

  static std::string Lines(int count) {
    std::mt19937 random(count);
    std::string text;
    while (count-- > 0) {
      absl::StrAppend(&text, "1\t0\t/channel\t", random(), "\n");
    }
    return text;
  }
};

TEST_P(CodecTest, GivesBackSeveralMembersInPiecesOfAnySize) {
  const std::string members[] = {Lines(20'000), "", std::string(1 << 19, '\0'),
                                 Lines(1)};
  std::string plain, packed;
  for (const std::string& member : members) {
    plain += member;
    packed += Pack(member);
  }
  EXPECT_EQ(CompressionOfBytes(packed), GetParam());
  for (const size_t piece : {1, 7, 4096, 1 << 20}) {
    const Result result = Unpack(packed, piece);
    EXPECT_TRUE(result.bytes == plain) << piece;
    EXPECT_FALSE(result.is_damaged || result.is_cut) << piece;
  }
}

TEST_P(CodecTest, EveryCutIsNoticedAndGivesAPrefix) {
  const std::string plain = Lines(30);
  const std::string packed = Pack(plain);
  for (size_t size = 1; size < packed.size(); ++size) {
    const Result result = Unpack(packed.substr(0, size));
    EXPECT_TRUE(result.is_cut) << size;
    EXPECT_TRUE(absl::StartsWith(plain, result.bytes)) << size;
  }
}

TEST_P(CodecTest, NoFlippedBitChangesTheResultUnnoticed) {
  const std::string plain = Lines(10);
  const std::string packed = Pack(plain);
  for (size_t bit = 0; bit < packed.size() * 8; ++bit) {
    std::string spoilt = packed;
    spoilt[bit / 8] = static_cast<char>(spoilt[bit / 8] ^ (1 << bit % 8));
    const Result result = Unpack(spoilt);
    EXPECT_TRUE(result.is_damaged || result.is_cut || result.bytes == plain)
        << bit;
  }
}

TEST_P(CodecTest, AWrongChecksumOrTrailingGarbageTakesNothingAway) {
  const std::string plain = Lines(30);
  std::string wrong_sum = Pack(plain);
  ++wrong_sum.back();
  for (const std::string& packed : {wrong_sum, Pack(plain) + Lines(2)}) {
    const Result result = Unpack(packed);
    EXPECT_TRUE(result.is_damaged);
    EXPECT_EQ(result.bytes, plain);
  }
}

INSTANTIATE_TEST_SUITE_P(Both, CodecTest,
                         testing::Values(Compression::kGzip,
                                         Compression::kZstd));

}  // namespace

}  // namespace apollo::cyber::perf
