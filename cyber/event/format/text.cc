#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

char* PutEscaped(Text text, char* out) {
  static constexpr char kHexDigits[] = "0123456789abcdef";
  for (size_t i = 0; i < text.size; ++i) {
    const char c = text.data[i];
    if (IsControl(c)) {
      *out++ = '\\';
      *out++ = 'x';
      *out++ = kHexDigits[c >> 4];
      *out++ = kHexDigits[c & 0xf];
    } else {
      *out++ = c;
    }
  }
  return out;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
