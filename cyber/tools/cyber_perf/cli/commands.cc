#include "cyber/tools/cyber_perf/cli/commands.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <sstream>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/cli/invocation.h"
#include "cyber/tools/cyber_perf/cli/output.h"
#include "cyber/tools/cyber_perf/cli/read_traces.h"
#include "cyber/tools/cyber_perf/cli/recover.h"
#include "cyber/tools/cyber_perf/compare/check.h"
#include "cyber/tools/cyber_perf/compare/diff.h"
#include "cyber/tools/cyber_perf/compare/names.h"
#include "cyber/tools/cyber_perf/export/csv_writer.h"
#include "cyber/tools/cyber_perf/export/perfetto_writer.h"
#include "cyber/tools/cyber_perf/html/html_report.h"
#include "cyber/tools/cyber_perf/render/json_report.h"
#include "cyber/tools/cyber_perf/render/table.h"
#include "cyber/tools/cyber_perf/render/text_report.h"
#include "cyber/tools/cyber_perf/top/top.h"
#include "cyber/tools/cyber_perf/version.h"

namespace apollo::cyber::perf {

namespace {

// Each command sets its `error` when it returns kFailed.
enum Status { kDone = 0, kBudgetBroken = 1, kFailed = 2 };

void PrintWarnings(const std::string& prefix, const Report& report) {
  for (const std::string& warning : report.warnings()) {
    PrintParagraph(prefix, warning, std::cerr);
  }
}

Status RunReport(const Invocation& call, std::ostream& out,
                 std::string* error) {
  AnalysisOptions options = call.options;
  options.detailed = call.format == "html" || call.verbose;
  Report report;
  if (!ReadTraces(call.paths, call.names, options, &report, error)) {
    return kFailed;
  }
  if (call.format == "html") {
    PrintHtmlReport(report, out);
  } else if (call.format == "json") {
    out << ToJson(report, JsonLayout::kIndented);
  } else {
    PrintTextReport(report, call.verbose ? Detail::kFull : Detail::kBrief, out);
  }
  return kDone;
}

Status RunExport(const Invocation& call, std::ostream& out,
                 std::string* error) {
  CsvWriter csv(out);
  PerfettoWriter perfetto(out);
  AnalysisOptions options = call.options;
  options.observer =
      call.format == "csv" ? static_cast<Observer*>(&csv) : &perfetto;
  Report report;
  if (!ReadTraces(call.paths, call.names, options, &report, error)) {
    return kFailed;
  }
  PrintWarnings("warning: ", report);
  return kDone;
}

Status RunDiff(const Invocation& call, std::ostream& out, std::string* error) {
  AnalysisOptions options = call.options;
  options.detailed = true;
  Report before;
  Report after;
  if (!ReadTraces({call.paths[0]}, call.names, options, &before, error)) {
    error->insert(0, "BEFORE: ");
    return kFailed;
  }
  if (!ReadTraces({call.paths[1]}, call.names, options, &after, error)) {
    error->insert(0, "AFTER: ");
    return kFailed;
  }
  PrintWarnings("warning: BEFORE: ", before);
  PrintWarnings("warning: AFTER: ", after);
  PrintChanges(Diff(before, after, call.threshold), call.verbose, out);
  return kDone;
}

Status RunCheck(const Invocation& call, std::ostream& out, std::string* error) {
  std::vector<Rule> rules;
  Report report;
  // Rules are matched against all names, so that one which --name merely hides
  // is not taken for one that matches nothing.
  if (!ReadBudget(call.budget, &rules, error) ||
      !ReadTraces(call.paths, {}, call.options, &report, error)) {
    return kFailed;
  }
  // Which chains can be followed is known only from a first reading.
  AnalysisOptions options = call.options;
  options.chains = ChainsToCheck(rules, report);
  if (!options.chains.empty() &&
      !ReadTraces(call.paths, {}, options, &report, error)) {
    return kFailed;
  }
  PrintWarnings("warning: ", report);
  const std::vector<Verdict> verdicts = CheckBudget(
      rules, report,
      [&](absl::string_view name) { return InScope(call.names, name); });
  PrintVerdicts(verdicts, call.verbose, out);
  return Passed(verdicts) ? kDone : kBudgetBroken;
}

Status Follow(const Invocation& call, std::string* error) {
  AnalysisOptions options = call.options;
  options.name_filter = [&](absl::string_view name) {
    return InScope(call.names, name);
  };
  return RunTop(call.paths[0], options, call.interval, call.count, error)
             ? kDone
             : kFailed;
}

Status Dispatch(const Invocation& call, std::ostream& out, std::string* error) {
  if (call.version) {
    out << "cyber_perf " << kVersion << '\n';
    return kDone;
  }
  if (call.help) {
    PrintHelp(call.command, out);
    return kDone;
  }
  switch (call.command->action) {
    case Action::kReport:
      return RunReport(call, out, error);
    case Action::kExport:
      return RunExport(call, out, error);
    case Action::kDiff:
      return RunDiff(call, out, error);
    case Action::kCheck:
      return RunCheck(call, out, error);
    case Action::kTop:
      return Follow(call, error);
    case Action::kRecover:
      break;
  }
  return RunRecover(call.paths[0], out, error) ? kDone : kFailed;
}

// As when `--out` is followed by a shell's list of traces.
bool WouldOverwriteInput(const Invocation& call) {
  const std::filesystem::path out = call.out;
  std::error_code absent;
  const auto is_out = [&](const std::string& input) {
    return std::filesystem::equivalent(out, input, absent);
  };
  return is_out(call.budget) ||
         std::any_of(call.paths.begin(), call.paths.end(), is_out) ||
         NameMatches("cyber_perf_*.data", out.filename().string()) ||
         NameMatches("cyber_perf_*.meta", out.filename().string());
}

Status Run(const Invocation& call, std::string* error) {
  if (WouldOverwriteInput(call)) {
    *error =
        "--out=" + call.out + " names an input or a trace; choose another.";
    return kFailed;
  }
  Output output;
  if (!output.Open(call.out, error)) {
    return kFailed;
  }
  if ((call.format == "html" || call.format == "perfetto") &&
      output.IsTerminal()) {
    *error =
        "--format=" + call.format + " is not for a terminal; give --out=FILE.";
    return kFailed;
  }
  const Status status = Dispatch(call, output.stream(), error);
  return status != kFailed && output.Close(error) ? status : kFailed;
}

void PrintError(const std::string& error) {
  std::istringstream lines(error);
  const char* prefix = "cyber_perf: ";
  for (std::string line; std::getline(lines, line); prefix = "") {
    std::cerr << prefix << Printable(line) << '\n';
  }
}

}  // namespace

int RunCommandLine(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    PrintHelp(nullptr, std::cerr);
    return kFailed;
  }
  Invocation call;
  std::string error;
  if (!ParseInvocation(arguments, &call, &error)) {
    PrintError(error + "\nSee 'cyber_perf " +
               (call.command == nullptr ? "" : call.command->name + " ") +
               "--help'.");
    return kFailed;
  }
  const Status status = Run(call, &error);
  if (status == kFailed) {
    PrintError(error);
  }
  return status;
}

}  // namespace apollo::cyber::perf
