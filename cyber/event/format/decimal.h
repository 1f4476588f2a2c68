#ifndef CYBER_EVENT_FORMAT_DECIMAL_H_
#define CYBER_EVENT_FORMAT_DECIMAL_H_

// Writes integers in decimal, eight digits at a time. Each Put function writes
// at `out` and returns the end of the number. It may overwrite up to 7 bytes
// beyond that end, so the caller must leave room for them.

#include <cstdint>
#include <cstring>

namespace apollo {
namespace cyber {
namespace event {

constexpr uint64_t kEightDigitLimit = 100000000;

// Splits `value`, which is below kEightDigitLimit, into eight bytes that each
// hold one digit from 0 to 9. The leading digit is in the lowest byte.
//
// The word holds first two groups of four digits, then four groups of two, then
// eight digits. One multiplication and shift divides every group at once: for
// numbers this small, x * 10486 >> 20 is x / 100, and x * 103 >> 10 is x / 10.
// The masks remove the bits that spill from one group into the next.
inline uint64_t EightDigits(uint64_t value) {
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                "the lowest byte must be stored first");
  const uint64_t fours = value / 10000 | (value % 10000) << 32;
  const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
  const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
  return tens | (twos - tens * 10) << 8;
}

// Writes the lowest `count` bytes of `digits`, which is from EightDigits().
inline char* PutDigits(uint64_t digits, int count, char* out) {
  constexpr uint64_t kAsciiZeros = 0x3030303030303030;
  digits |= kAsciiZeros;
  std::memcpy(out, &digits, sizeof(digits));
  return out + count;
}

// The rare case of PutUnsigned(), for numbers of more than eight digits.
char* PutLongUnsigned(uint64_t value, char* out);

inline char* PutUnsigned(uint64_t value, char* out) {
  if (value < 10) {
    *out = static_cast<char>('0' + value);
    return out + 1;
  }
  if (value >= kEightDigitLimit) {
    return PutLongUnsigned(value, out);
  }
  const uint64_t digits = EightDigits(value);
  const int leading_zeros = __builtin_ctzll(digits) / 8;
  return PutDigits(digits >> 8 * leading_zeros, 8 - leading_zeros, out);
}

inline char* PutSigned(int64_t value, char* out) {
  *out = '-';  // The first digit overwrites this unless `value` is negative.
  const auto bits = static_cast<uint64_t>(value);
  return value < 0 ? PutUnsigned(0 - bits, out + 1) : PutUnsigned(bits, out);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_DECIMAL_H_
