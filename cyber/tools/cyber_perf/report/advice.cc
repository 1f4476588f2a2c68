#include "cyber/tools/cyber_perf/report/advice.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "cyber/event/recovery.h"
#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/analyze.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/seeking.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"
#include "cyber/tools/cyber_perf/trace/trace_search.h"

namespace apollo::cyber::perf {

namespace {

namespace fs = std::filesystem;

// Returns "\nDid you mean ...?" for the first channel of `chains` that is not
// among `names`, or an empty string.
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

void WarnOfUnmatchedGlobs(const std::vector<std::string>& globs,
                          const std::vector<std::string>& names,
                          Report* report) {
  for (const std::string& glob : globs) {
    if (absl::c_none_of(names, [&](const std::string& name) {
          return NameMatches(glob, name);
        })) {
      report->add_warnings(
          absl::StrCat("--name=", ShellWord(glob),
                       " matches the whole name of no channel or task.",
                       DidYouMean(glob, names)));
    }
  }
}

std::string DescribeSelection(const std::vector<std::string>& globs,
                              const AnalysisOptions& options,
                              const Report& report) {
  const auto time = [&](const char* word,
                        const std::optional<TimeBound>& bound) {
    return !bound ? ""
                  : word + (bound->relative
                                ? FormatOffset(bound->ns)
                                : RelativeTime(report,
                                               std::clamp<int64_t>(
                                                   bound->ns, 0, kMaxStampNs)));
  };
  std::vector<std::string> parts;
  if (!globs.empty()) {
    parts.push_back(
        "the names that match " +
        absl::StrJoin(globs, " or ",
                      [](std::string* out, const std::string& glob) {
                        *out += ShellWord(glob);
                      }));
  }
  if (options.from || options.to) {
    parts.push_back("the time" + time(" from ", options.from) +
                    time(" up to ", options.to));
  }
  return parts.empty()
             ? ""
             : absl::StrCat(
                   "This covers only ", absl::StrJoin(parts, ", and only "),
                   ". What was lost or slow elsewhere is in no figure.",
                   report.has_excerpt() ? " " + DescribeExcerpt(report) : "");
}

std::string RecoveryAdvice(const event::Orphan& orphan,
                           const std::string& directory) {
  if (!orphan.error.empty()) {
    return orphan.error;
  }
  return absl::StrFormat(
      "%s (pid %d) died with %s not yet in its trace. Before the next reboot, "
      "run: cyber_perf recover %s",
      ModuleNameOf(orphan), orphan.pid, Counted(orphan.events, "event"),
      ShellWord(directory));
}

void WarnOfRecoverableEvents(const std::vector<std::string>& paths,
                             Report* report) {
  std::map<std::string, std::vector<event::Orphan>> orphans_by_directory;
  // Several paths may lead to one buffer, which gets only one warning.
  std::map<std::string, std::string> warnings_by_buffer;
  for (const std::string& path : paths) {
    std::error_code ignored;
    const bool is_directory = fs::is_directory(path, ignored);
    for (const std::string& directory :
         is_directory
             ? FoldersWithTraces(path)
             : std::vector{
                   fs::absolute(path, ignored).parent_path().string()}) {
      if (orphans_by_directory.count(directory) == 0) {
        orphans_by_directory[directory] = event::FindOrphans(directory);
      }
      for (const event::Orphan& orphan : orphans_by_directory[directory]) {
        if (is_directory || fs::equivalent(path, orphan.trace_path, ignored)) {
          warnings_by_buffer[orphan.buffer_path] =
              RecoveryAdvice(orphan, directory);
        }
      }
    }
  }
  for (const auto& [buffer, warning] : warnings_by_buffer) {
    report->add_warnings(Printable(warning));
  }
}

}  // namespace

std::string ModuleNameOf(const event::Orphan& orphan) {
  TraceFile file;
  file.path = orphan.trace_path;
  file.LoadMeta();
  return file.meta ? file.meta->module : Printable(orphan.process_name);
}

absl::StatusOr<Report> AnalyzeWithAdvice(const std::vector<std::string>& paths,
                                         const std::vector<std::string>& globs,
                                         AnalysisOptions options) {
  // The filter is asked about every name, also those that the report leaves
  // out.
  std::set<std::string> names;
  options.name_filter = [&](absl::string_view name) {
    names.emplace(name);
    return IsSelected(globs, name);
  };
  absl::StatusOr<Report> report = Analyze(paths, options);
  if (!report.ok()) {
    return Error(report.status().message(),
                 SuggestChannel(options.chains, names));
  }
  report->set_selection(DescribeSelection(globs, options, *report));
  WarnOfUnmatchedGlobs(globs, {names.begin(), names.end()}, &*report);
  WarnOfRecoverableEvents(paths, &*report);
  return report;
}

}  // namespace apollo::cyber::perf
