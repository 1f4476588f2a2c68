#include "cyber/tools/cyber_perf/render/width.h"

#include <clocale>
#include <cwchar>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

namespace {

struct Glyph {
  size_t bytes;
  size_t columns;
};

Glyph FirstGlyph(absl::string_view text) {
  // Names are UTF-8 whatever the user's locale is.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  wchar_t code = 0;
  std::mbstate_t state{};
  const size_t bytes = std::mbrtowc(&code, text.data(), text.size(), &state);
  const int columns = wcwidth(code);
  uselocale(previous);
  if (bytes == 0 || bytes > text.size()) {
    return {1, 1};
  }
  return {bytes, columns < 0 ? 1 : static_cast<size_t>(columns)};
}

}  // namespace

size_t DisplayWidth(absl::string_view text) {
  size_t columns = 0;
  while (!text.empty()) {
    const Glyph glyph = FirstGlyph(text);
    columns += glyph.columns;
    text.remove_prefix(glyph.bytes);
  }
  return columns;
}

absl::string_view ClipToWidth(absl::string_view text, size_t columns) {
  size_t end = 0;
  while (end < text.size()) {
    const Glyph glyph = FirstGlyph(text.substr(end));
    if (glyph.columns > columns) {
      break;
    }
    columns -= glyph.columns;
    end += glyph.bytes;
  }
  return text.substr(0, end);
}

std::string ElideStart(absl::string_view text, size_t columns) {
  size_t width = DisplayWidth(text);
  const std::string dots = width > columns ? "..." : "";
  while (!text.empty() && dots.size() + width > columns) {
    const Glyph glyph = FirstGlyph(text);
    width -= glyph.columns;
    text.remove_prefix(glyph.bytes);
  }
  return dots + std::string(text);
}

}  // namespace apollo::cyber::perf
