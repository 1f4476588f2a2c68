#ifndef CYBER_EVENT_FORMAT_TEXT_ENCODER_H_
#define CYBER_EVENT_FORMAT_TEXT_ENCODER_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace apollo {
namespace cyber {
namespace event {

// The lines of a trace file. Each Put function writes at `out`, without a
// newline, and returns the end of what it wrote. It may scribble a little
// further, so a caller provides kMaxLineBytes for a line.

// Names and adders are cut to this many bytes, before escaping.
constexpr size_t kMaxTextBytes = 1024;
constexpr size_t kMaxLineBytes = 2 * 4 * kMaxTextBytes + 128;

// Bytes that belong to someone else.
struct Text {
  const char* data;
  size_t size;
};

inline Text Clip(Text text, size_t limit = kMaxTextBytes) {
  return {text.data, text.size < limit ? text.size : limit};
}

// Whether `text` is free of control characters.
bool IsPlain(Text text);

// Writes control characters as \xNN and every other byte as it is.
char* PutEscaped(Text text, char* out);

// Whole blocks copy several times faster than the `rep movs` that a short
// memcpy becomes.
constexpr size_t kTextBlockBytes = 32;

// For text that IsPlain(). Reads, and writes, to the end of its last block.
inline char* PutPlain(Text text, char* out) {
  size_t done = 0;
  do {
    std::memcpy(out + done, text.data + done, kTextBlockBytes);
    done += kTextBlockBytes;
  } while (done < text.size);
  return out + text.size;
}

// The eight decimal digits of `value`, which is below 10^8, as the numbers 0 to
// 9 in the order in which they are written. Each step halves all groups at
// once, dividing by a multiplication and a shift.
inline uint64_t EightDigits(uint64_t value) {
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digit order");
  const uint64_t fours = value / 10000 | (value % 10000) << 32;
  const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
  const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
  return tens | (twos - tens * 10) << 8;
}

inline char* PutDigits(uint64_t digits, int count, char* out) {
  digits |= 0x3030303030303030;
  std::memcpy(out, &digits, sizeof(digits));
  return out + count;
}

constexpr uint64_t kEightDigitLimit = 100000000;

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
  const int zeros = __builtin_ctzll(digits) / 8;
  return PutDigits(digits >> 8 * zeros, 8 - zeros, out);
}

inline char* PutSigned(int64_t value, char* out) {
  *out = '-';
  const auto bits = static_cast<uint64_t>(value);
  return value < 0 ? PutUnsigned(0 - bits, out + 1) : PutUnsigned(bits, out);
}

// Formats event lines. Successive stamps share all but their last eight digits
// for 100 ms, so it remembers those.
class LineFormatter {
 public:
  // What comes before the name.
  static char* PutHead(int type, int event, char* out) {
    out = PutSigned(type, out);
    *out++ = '\t';
    out = PutSigned(event, out);
    *out++ = '\t';
    return out;
  }

  // What follows the name on a scheduler line.
  char* PutSchedTail(int processor, int state, uint64_t stamp, char* out) {
    *out++ = '\t';
    out = PutSigned(processor, out);
    *out++ = '\t';
    out = PutSigned(state, out);
    *out++ = '\t';
    return PutStamp(stamp, out);
  }

  // What lies between the name and the adder on a transport line.
  char* PutTransportTail(uint64_t seq, uint64_t stamp, char* out) {
    *out++ = '\t';
    out = PutUnsigned(seq, out);
    *out++ = '\t';
    out = PutStamp(stamp, out);
    *out++ = '\t';
    return out;
  }

 private:
  char* PutStamp(uint64_t stamp, char* out) {
    const uint64_t high = stamp / kEightDigitLimit;
    if (high == 0) {
      return PutUnsigned(stamp, out);
    }
    if (high != high_) {
      high_ = high;
      high_size_ = PutUnsigned(high, high_text_) - high_text_;
    }
    std::memcpy(out, high_text_, sizeof(high_text_));
    return PutDigits(EightDigits(stamp % kEightDigitLimit), 8,
                     out + high_size_);
  }

  uint64_t high_ = 0;
  ptrdiff_t high_size_ = 0;
  char high_text_[16] = {};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_TEXT_ENCODER_H_
