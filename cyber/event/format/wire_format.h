#ifndef CYBER_EVENT_FORMAT_WIRE_FORMAT_H_
#define CYBER_EVENT_FORMAT_WIRE_FORMAT_H_

// Writes protobuf's wire format. The recorder does not use that library for
// it, because a program may shut the library down before its trace is closed,
// and because a fork would need further generated code.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace apollo {
namespace cyber {
namespace event {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "numbers are copied to the wire as they are in memory");

constexpr size_t kMaxVarintBytes = 10;

// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3, so that they make short varints.
constexpr uint64_t ZigZag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^
         static_cast<uint64_t>(value >> 63);
}

constexpr int64_t FromZigZag(uint64_t value) {
  return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
}

// Writes at `out`, and returns the end of its output.
inline char* PutVarint(uint64_t value, char* out) {
  for (; value >= 0x80; value >>= 7) {
    *out++ = static_cast<char>(value | 0x80);
  }
  *out++ = static_cast<char>(value);
  return out;
}

// Does the same for a value below 2^56, but always overwrites eight bytes. It
// has no branch, so it is quicker where lengths are hard to predict.
inline char* PutShortVarint(uint64_t value, char* out) {
  // Each step splits every group of bits in two, until a byte has seven.
  uint64_t word = (value & 0x000000000fffffff) |  //
                  (value & 0x00fffffff0000000) << 4;
  word = (word & 0x00003fff00003fff) | (word & 0x0fffc0000fffc000) << 2;
  word = (word & 0x007f007f007f007f) | (word & 0x3f803f803f803f80) << 1;
  const int last_byte = (63 - __builtin_clzll(word | 1)) / 8;
  word |= 0x8080808080808080 & ((uint64_t{1} << 8 * last_byte) - 1);
  std::memcpy(out, &word, sizeof(word));
  return out + last_byte + 1;
}

inline void AppendVarint(uint64_t value, std::string* out) {
  char bytes[kMaxVarintBytes];
  out->append(bytes, PutVarint(value, bytes) - bytes);
}

inline void AppendFixed64(uint64_t value, std::string* out) {
  out->append(reinterpret_cast<const char*>(&value), sizeof(value));
}

// Appends the fields of a message to a string.
class FieldWriter {
 public:
  explicit FieldWriter(std::string* out) : out_(out) {}

  void Varint(int field, uint64_t value) {
    Tag(field, kVarint);
    AppendVarint(value, out_);
  }

  // These leave out a field that has its default value.
  void Unsigned(int field, uint64_t value) {
    if (value != 0) {
      Varint(field, value);
    }
  }
  void Signed(int field, int64_t value, int64_t default_value = 0) {
    if (value != default_value) {
      Varint(field, ZigZag(value));
    }
  }
  void Packed(int field, const char* data, size_t size) {
    if (size != 0) {
      Bytes(field, data, size);
    }
  }

  void Fixed64(int field, uint64_t value) {
    Tag(field, kFixed64);
    AppendFixed64(value, out_);
  }

  // Writes a string or a nested message.
  void Bytes(int field, const char* data, size_t size) {
    Tag(field, kLengthDelimited);
    AppendVarint(size, out_);
    out_->append(data, size);
  }

 private:
  enum WireType { kVarint = 0, kFixed64 = 1, kLengthDelimited = 2 };

  void Tag(int field, WireType type) { AppendVarint(field << 3 | type, out_); }

  std::string* const out_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_WIRE_FORMAT_H_
