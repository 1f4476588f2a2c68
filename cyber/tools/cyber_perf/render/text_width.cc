#include "cyber/tools/cyber_perf/render/text_width.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "absl/strings/ascii.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kParagraphWidth = 100;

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

// Returns the position of the space at which `text` should be broken so that
// its first line fits into `columns`, or npos if it is to stay on one line.
size_t FindLineBreak(absl::string_view text, size_t columns) {
  const size_t fits = ClipToWidth(text, columns).size();
  if (fits == text.size()) {
    return text.npos;
  }
  const size_t space = text.rfind(' ', fits);
  if (space == text.npos) {
    return text.find(' ', fits);
  }
  // A number moves to the next line, to stay with its unit.
  const bool after_number = space > 0 && absl::ascii_isdigit(text[space - 1]);
  return after_number ? std::min(space, text.rfind(' ', space - 1)) : space;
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
  return absl::StrCat(dots, text);
}

void PrintParagraph(absl::string_view prefix, absl::string_view text,
                    std::ostream& out) {
  const std::string printable = Printable(text);
  const size_t columns = kParagraphWidth - prefix.size();
  absl::string_view rest = printable;
  out << prefix;
  for (size_t end; (end = FindLineBreak(rest, columns)) != rest.npos;) {
    out << rest.substr(0, end) << '\n' << std::string(prefix.size(), ' ');
    rest.remove_prefix(end + 1);
  }
  out << rest << '\n';
}

}  // namespace apollo::cyber::perf
