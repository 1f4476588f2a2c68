#include "cyber/event/format/text_encoder.h"

#include <algorithm>

namespace apollo {
namespace cyber {
namespace event {

namespace {

bool IsControl(char c) {
  return static_cast<unsigned char>(c) < 0x20 || c == 0x7f;
}

}  // namespace

bool IsPlain(Text text) {
  return std::none_of(text.data, text.data + text.size, IsControl);
}

char* PutEscaped(Text text, char* out) {
  for (size_t i = 0; i < text.size; ++i) {
    const char c = text.data[i];
    if (IsControl(c)) {
      *out++ = '\\';
      *out++ = 'x';
      *out++ = "0123456789abcdef"[c >> 4];
      *out++ = "0123456789abcdef"[c & 0xf];
    } else {
      *out++ = c;
    }
  }
  return out;
}

char* PutLongUnsigned(uint64_t value, char* out) {
  out = PutUnsigned(value / kEightDigitLimit, out);
  return PutDigits(EightDigits(value % kEightDigitLimit), 8, out);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
