#include "cyber/tools/cyber_perf/render/list_block.h"

#include <cstdint>
#include <sstream>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/text_width.h"

namespace apollo::cyber::perf {

namespace {

// This is enough to name every topic of the warnings, with its count.
constexpr size_t kMaxRestLines = 20;

}  // namespace

std::string Paragraph(absl::string_view prefix, absl::string_view text,
                      size_t max_lines) {
  std::ostringstream out;
  PrintParagraph(prefix, text, out);
  std::string whole = out.str();
  const size_t count = CountLines(whole);
  if (count <= max_lines) {
    return whole;
  }
  std::vector<std::string> lines = absl::StrSplit(whole, '\n');
  lines.resize(max_lines);
  lines.back() = absl::StrCat(
      std::string(prefix.size(), ' '), "... and ",
      Counted(static_cast<int64_t>(count - max_lines + 1), "more line"),
      " (--verbose shows all)\n");
  return absl::StrJoin(lines, "\n");
}

ListBlock::ListBlock(std::string title, Importance importance,
                     std::vector<Topic> topics)
    : title_(std::move(title)),
      importance_(importance),
      topics_(std::move(topics)) {
  std::vector<std::pair<size_t, size_t>> places_and_topics;
  for (size_t topic = 0; topic < topics_.size(); ++topic) {
    for (size_t place = 0; place < topics_[topic].entries.size(); ++place) {
      places_and_topics.emplace_back(place, topic);
    }
  }
  absl::c_sort(places_and_topics);
  for (const auto& [place, topic] : places_and_topics) {
    turns_.push_back(topic);
  }
}

std::string ListBlock::Text(size_t shown) const {
  std::vector<size_t> shown_by_topic(topics_.size());
  for (size_t i = 0; i < shown; ++i) {
    ++shown_by_topic[turns_[i]];
  }
  std::string text;
  std::vector<std::string> rest;
  for (size_t i = 0; i < topics_.size(); ++i) {
    const Topic& topic = topics_[i];
    for (size_t place = 0; place < shown_by_topic[i]; ++place) {
      text += topic.entries[place];
    }
    if (const size_t left =
            topic.entries.size() - shown_by_topic[i] + topic.omitted;
        left > 0) {
      rest.push_back(absl::StrCat(
          FormatCount(static_cast<int64_t>(left)), rest.empty() ? " more" : "",
          topic.name.empty() ? "" : " on ", topic.name));
    }
  }
  if (!rest.empty()) {
    text += Paragraph(
        "  ... ",
        absl::StrCat("and ", absl::StrJoin(rest, ", "),
                     shown == entries() ? " (--verbose shows all)" : ""),
        kMaxRestLines);
  }
  return text.empty() ? "" : absl::StrCat("\n", title_, "\n", text);
}

}  // namespace apollo::cyber::perf
