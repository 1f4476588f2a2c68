#include "cyber/tools/cyber_perf/render/text_width.h"

#include <utf8proc.h>

#include <algorithm>

#include "absl/strings/ascii.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kParagraphWidth = 100;

struct Glyph {
  size_t bytes;
  size_t columns;
};

// wcwidth() would need a locale's files, which the static analyser lacks.
Glyph FirstGlyph(absl::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t bytes =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                       static_cast<utf8proc_ssize_t>(text.size()), &code);
  return bytes <= 0 ? Glyph{1, 1}
                    : Glyph{static_cast<size_t>(bytes),
                            static_cast<size_t>(utf8proc_charwidth(code))};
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
