#include "cyber/tools/cyber_perf/cli/read_traces.h"

#include <algorithm>
#include <set>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/cli/progress.h"
#include "cyber/tools/cyber_perf/cli/recover.h"
#include "cyber/tools/cyber_perf/compare/names.h"
#include "cyber/tools/cyber_perf/render/suggest.h"
#include "cyber/tools/cyber_perf/report/analyze.h"

namespace apollo::cyber::perf {

namespace {

void WarnOfIdleGlobs(const std::vector<std::string>& globs,
                     const std::vector<std::string>& names, Report* report) {
  for (const std::string& glob : globs) {
    if (std::none_of(names.begin(), names.end(), [&](const std::string& name) {
          return NameMatches(glob, name);
        })) {
      report->add_warnings("--name=" + ShellWord(glob) +
                           " matches the whole name of no channel or task." +
                           DidYouMean(glob, names));
    }
  }
}

// A line on the first channel of `chains` that looks like a misspelt name.
std::string SuggestChannel(const std::vector<std::vector<std::string>>& chains,
                           const std::set<std::string>& names) {
  for (const std::vector<std::string>& chain : chains) {
    for (const std::string& channel : chain) {
      if (names.count(channel) == 0) {
        std::string hint = DidYouMean(channel, {names.begin(), names.end()});
        return hint.empty() ? hint : hint.replace(0, 1, "\n");
      }
    }
  }
  return "";
}

}  // namespace

bool InScope(const std::vector<std::string>& globs, absl::string_view name) {
  return globs.empty() ||
         std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
           return NameMatches(glob, name);
         });
}

bool ReadTraces(const std::vector<std::string>& paths,
                const std::vector<std::string>& globs, AnalysisOptions options,
                Report* report, std::string* error) {
  ProgressLine progress;
  options.progress = [&](uint64_t bytes_read, uint64_t bytes_total) {
    progress.Update(bytes_read, bytes_total);
  };
  std::set<std::string> names;
  options.name_filter = [&](absl::string_view name) {
    names.emplace(name);
    return InScope(globs, name);
  };
  absl::StatusOr<Report> analyzed = Analyze(paths, options);
  if (!analyzed.ok()) {
    *error = absl::StrCat(analyzed.status().message(),
                          SuggestChannel(options.chains, names));
    return false;
  }
  *report = *std::move(analyzed);
  WarnOfIdleGlobs(globs, {names.begin(), names.end()}, report);
  for (const std::string& warning : RecoveryWarnings(paths)) {
    report->add_warnings(warning);
  }
  return true;
}

}  // namespace apollo::cyber::perf
