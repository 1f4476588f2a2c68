#include "cyber/tools/cyber_perf/base/name_patterns.h"

#include <fnmatch.h>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace apollo::cyber::perf {

bool NameMatches(const std::string& pattern, absl::string_view name) {
  const std::string terminated(name);
  // A backslash must match itself, because reports show odd bytes as \xNN.
  return pattern == name ||
         fnmatch(pattern.c_str(), terminated.c_str(), FNM_NOESCAPE) == 0;
}

bool IsSelected(const std::vector<std::string>& patterns,
                absl::string_view name) {
  return patterns.empty() ||
         absl::c_any_of(patterns, [&](const std::string& pattern) {
           return NameMatches(pattern, name);
         });
}

bool IsGlob(absl::string_view pattern) {
  return pattern.find_first_of("*?[") != absl::string_view::npos;
}

std::vector<std::string> SplitChain(absl::string_view chain) {
  std::vector<std::string> channels = absl::StrSplit(chain, ',');
  for (std::string& channel : channels) {
    absl::StripAsciiWhitespace(&channel);
    if (channel.empty()) {
      return {};
    }
  }
  return channels.size() >= 2 ? channels : std::vector<std::string>();
}

}  // namespace apollo::cyber::perf
