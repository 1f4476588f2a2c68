#ifndef CYBER_EVENT_FORMAT_TEXT_H_
#define CYBER_EVENT_FORMAT_TEXT_H_

#include <algorithm>
#include <cstddef>

namespace apollo {
namespace cyber {
namespace event {

// A view of bytes that something else owns. C++14 has no std::string_view.
struct Text {
  const char* data;
  size_t size;
};

// A trace keeps this many bytes of a name or an adder.
constexpr size_t kMaxTextBytes = 1024;

// Returns at most the first `limit` bytes of `text`.
inline Text Clip(Text text, size_t limit = kMaxTextBytes) {
  return {text.data, text.size < limit ? text.size : limit};
}

inline bool IsControl(char c) {
  return static_cast<unsigned char>(c) < 0x20 || c == 0x7f;
}

// Text is plain if it has no control characters, and so needs no escaping.
inline bool IsPlain(Text text) {
  return std::none_of(text.data, text.data + text.size, IsControl);
}

// Escaping can turn each byte of a name or an adder into four.
constexpr size_t kMaxEscapedBytes = 4 * kMaxTextBytes;

// Writes control characters as \xNN and every other byte unchanged. Returns the
// end of its output.
char* PutEscaped(Text text, char* out);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_TEXT_H_
