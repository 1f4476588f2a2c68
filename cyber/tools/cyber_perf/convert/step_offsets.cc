#include "cyber/tools/cyber_perf/convert/step_offsets.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"

namespace apollo::cyber::perf {

namespace {

bool IsInWord(char c) { return absl::ascii_isalnum(c) || c == '_'; }

bool IsNumber(std::string_view token) {
  return !token.empty() && absl::ascii_isdigit(token[0]) &&
         absl::c_all_of(token, IsInWord);
}

// Returns where the comment, string, word or single character that begins at
// `begin` ends. Protobuf's own tokenizer does not tell byte offsets.
size_t EndOfToken(std::string_view text, size_t begin) {
  const char first = text[begin];
  size_t end = begin + 1;
  if (first == '#') {
    end = text.find('\n', begin);
  } else if (first == '"' || first == '\'') {
    while (end < text.size() && text[end] != first) {
      end += text[end] == '\\' ? 2 : 1;
    }
    ++end;
  } else if (IsInWord(first)) {
    end = std::find_if_not(text.begin() + end, text.end(), IsInWord) -
          text.begin();
  }
  return std::min(end, text.size());
}

}  // namespace

StepOffsets::StepOffsets(std::string meta) : meta_(std::move(meta)) {
  std::string_view previous;
  for (size_t begin = 0, end; begin < meta_.size(); begin = end) {
    end = EndOfToken(meta_, begin);
    const std::string_view token(&meta_[begin], end - begin);
    if (previous == "offset" && IsNumber(token)) {
      const std::string spelling(token);
      by_offset_.push_back(steps_.size());
      steps_.push_back({begin, end,
                        std::strtoull(spelling.c_str(), nullptr, /*base=*/0),
                        spelling});
    }
    if (!absl::ascii_isspace(token[0]) && token[0] != '#' && token != ":") {
      previous = token;
    }
  }
  absl::c_sort(by_offset_, [this](size_t a, size_t b) {
    return steps_[a].offset < steps_[b].offset;
  });
}

void StepOffsets::Move(uint64_t old_offset, uint64_t new_offset) {
  while (IsDue(old_offset)) {
    steps_[by_offset_[moved_++]].spelling = std::to_string(new_offset);
  }
}

std::vector<std::string> StepOffsets::Spellings() const {
  std::vector<std::string> spellings;
  for (const Step& step : steps_) {
    spellings.push_back(step.spelling);
  }
  return spellings;
}

void StepOffsets::Respell(const std::vector<std::string>& spellings) {
  if (spellings.size() == steps_.size() &&
      absl::c_all_of(spellings, IsNumber)) {
    for (size_t i = 0; i < steps_.size(); ++i) {
      steps_[i].spelling = spellings[i];
    }
  }
}

std::string StepOffsets::Meta() const {
  std::string text;
  size_t copied = 0;
  for (const Step& step : steps_) {
    text.append(meta_, copied, step.begin - copied).append(step.spelling);
    copied = step.end;
  }
  return text.append(meta_, copied);
}

}  // namespace apollo::cyber::perf
