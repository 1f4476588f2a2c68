#include "cyber/event/format/crc32.h"

#include <cstddef>

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr uint32_t kReversedPolynomial = 0xedb88320;
constexpr size_t kSliceBytes = 16;

// `remainders[n][b]` is the remainder of the byte `b` followed by `n` zeros.
struct Table {
  uint32_t remainders[kSliceBytes][256];
};

constexpr Table MakeTable() {
  Table table = {};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t remainder = byte;
    for (size_t zeros = 0; zeros < kSliceBytes; ++zeros) {
      for (int bit = 0; bit < 8; ++bit) {
        remainder = (remainder >> 1) ^ (remainder & 1) * kReversedPolynomial;
      }
      table.remainders[zeros][byte] = remainder;
    }
  }
  return table;
}

constexpr Table kTable = MakeTable();

}  // namespace

uint32_t Crc32(Text bytes) {
  const auto* next = reinterpret_cast<const unsigned char*>(bytes.data);
  size_t left = bytes.size;
  uint32_t crc = UINT32_MAX;
  // The lookups of a slice do not depend on each other, so they overlap.
  for (; left >= kSliceBytes; left -= kSliceBytes, next += kSliceBytes) {
    const auto four = [next](size_t at, uint32_t carried) {
      const auto* const rows = kTable.remainders + (kSliceBytes - 4 - at);
      return rows[3][next[at] ^ (carried & 0xff)] ^
             rows[2][next[at + 1] ^ (carried >> 8 & 0xff)] ^
             rows[1][next[at + 2] ^ (carried >> 16 & 0xff)] ^
             rows[0][next[at + 3] ^ (carried >> 24)];
    };
    crc = four(12, 0) ^ four(8, 0) ^ four(4, 0) ^ four(0, crc);
  }
  for (; left > 0; --left, ++next) {
    crc = kTable.remainders[0][*next ^ (crc & 0xff)] ^ (crc >> 8);
  }
  return ~crc;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
