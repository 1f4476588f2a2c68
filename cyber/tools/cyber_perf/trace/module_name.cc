#include "cyber/tools/cyber_perf/trace/module_name.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxDagsNamed = 3;

absl::string_view BaseName(absl::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// Returns the values of an option, in any of the forms that getopt_long takes.
// As in mainboard, further words up to the next option are values too.
std::vector<absl::string_view> ValuesOf(
    absl::string_view short_form, absl::string_view long_form,
    const std::vector<absl::string_view>& words) {
  std::vector<absl::string_view> values;
  bool is_value = false;
  for (absl::string_view word : words) {
    if (absl::StartsWith(word, "-")) {
      is_value = absl::ConsumePrefix(&word, long_form) ||
                 absl::ConsumePrefix(&word, short_form);
      absl::ConsumePrefix(&word, "=");
    }
    if (is_value && !word.empty()) {
      values.push_back(word);
    }
  }
  return values;
}

}  // namespace

std::string ModuleOf(absl::string_view command) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(command, ' ', absl::SkipEmpty());
  if (words.empty() || !absl::StrContains(BaseName(words[0]), "mainboard")) {
    return "";
  }
  std::vector<absl::string_view> dags = ValuesOf("-d", "--dag_conf", words);
  for (absl::string_view& dag : dags) {
    dag = absl::StripSuffix(BaseName(dag), ".dag");
  }
  // cyber_launch makes up a group for a process that has none.
  const auto groups = ValuesOf("-p", "--process_group", words);
  if (dags.size() != 1 && !groups.empty() &&
      !absl::StartsWith(groups[0], "mainboard_default")) {
    return std::string{groups[0]};
  }
  if (dags.size() > kMaxDagsNamed) {
    return absl::StrCat(dags[0], "+", dags.size() - 1);
  }
  return absl::StrJoin(dags, "+");
}

}  // namespace apollo::cyber::perf
