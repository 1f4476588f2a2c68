#include "cyber/tools/cyber_perf/compare/names.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

bool NameMatches(const std::string& pattern, absl::string_view name) {
  // A backslash is an ordinary character: reports show odd bytes as \xNN.
  return pattern == name ||
         fnmatch(pattern.c_str(), std::string(name).c_str(), FNM_NOESCAPE) == 0;
}

bool IsGlob(absl::string_view pattern) {
  return pattern.find_first_of("*?[") != absl::string_view::npos;
}

std::vector<std::string> SplitChain(absl::string_view chain) {
  std::vector<std::string> channels;
  for (size_t begin = 0; begin <= chain.size();) {
    const size_t end = std::min(chain.find(',', begin), chain.size());
    const absl::string_view part = chain.substr(begin, end - begin);
    const size_t first = part.find_first_not_of(' ');
    if (first == absl::string_view::npos) {
      return {};
    }
    channels.emplace_back(
        part.substr(first, part.find_last_not_of(' ') + 1 - first));
    begin = end + 1;
  }
  return channels.size() >= 2 ? channels : std::vector<std::string>();
}

}  // namespace apollo::cyber::perf
