#include "cyber/tools/cyber_perf/cli/commands.h"

#include <malloc.h>

#include <filesystem>
#include <iostream>
#include <iterator>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#include "cyber/event/recovery.h"
#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/cli/invocation.h"
#include "cyber/tools/cyber_perf/cli/output.h"
#include "cyber/tools/cyber_perf/cli/progress_line.h"
#include "cyber/tools/cyber_perf/compare/change_tables.h"
#include "cyber/tools/cyber_perf/compare/check.h"
#include "cyber/tools/cyber_perf/compare/diff.h"
#include "cyber/tools/cyber_perf/convert/convert.h"
#include "cyber/tools/cyber_perf/export/csv_writer.h"
#include "cyber/tools/cyber_perf/export/perfetto_writer.h"
#include "cyber/tools/cyber_perf/html/diff_page.h"
#include "cyber/tools/cyber_perf/html/html_report.h"
#include "cyber/tools/cyber_perf/html/report_page.h"
#include "cyber/tools/cyber_perf/render/json_report.h"
#include "cyber/tools/cyber_perf/render/module_filter.h"
#include "cyber/tools/cyber_perf/render/text_explanation.h"
#include "cyber/tools/cyber_perf/render/text_report.h"
#include "cyber/tools/cyber_perf/render/text_width.h"
#include "cyber/tools/cyber_perf/report/advice.h"
#include "cyber/tools/cyber_perf/report/explain.h"
#include "cyber/tools/cyber_perf/report/seeking.h"
#include "cyber/tools/cyber_perf/top/top.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"
#include "cyber/tools/cyber_perf/trace/trace_search.h"
#include "cyber/tools/cyber_perf/trace/unpacker.h"
#include "cyber/tools/cyber_perf/version.h"

namespace apollo::cyber::perf {

namespace {

// A command returns kDone, kBudgetBroken or an error, which becomes kFailed.
enum ExitCode { kDone = 0, kBudgetBroken = 1, kFailed = 2 };

// The line must outlive the analysis.
AnalysisOptions ShowingProgress(AnalysisOptions options, ProgressLine* line) {
  options.progress = [line](uint64_t bytes_read, uint64_t bytes_total) {
    line->Update(bytes_read, bytes_total);
  };
  return options;
}

absl::StatusOr<Report> ReadTraces(const std::vector<std::string>& paths,
                                  const Invocation& call) {
  ProgressLine progress;
  return AnalyzeWithAdvice(paths, call.name_globs,
                           ShowingProgress(call.options, &progress));
}

template <typename Result>
void PrintWarnings(absl::string_view prefix, const Result& result) {
  for (const std::string& warning : result.warnings()) {
    PrintParagraph(prefix, warning, std::cerr);
  }
}

// For the commands whose output does not say so itself.
void TellOfExcerpt(absl::string_view prefix, const Report& report) {
  if (report.has_excerpt()) {
    PrintParagraph(prefix, DescribeExcerpt(report), std::cerr);
  }
}

absl::StatusOr<ExitCode> RunReport(Invocation call, std::ostream& out) {
  call.options.detailed = call.verbose && call.format == "json";
  call.options.for_page = call.format == "html";
  call.options.main_paths = true;
  absl::StatusOr<Report> report = ReadTraces(call.paths, call);
  CYBER_PERF_RETURN_IF_ERROR(report.status());
  if (call.format == "html") {
    const page::Page page = PageOf(
        std::exchange(*report, {}),
        {call.options.causes->arguments, call.arguments_for_other_times});
    // The JSON is one large block, which cannot reuse the report's small ones.
    malloc_trim(0);
    PrintPage(page, out);
  } else if (call.format == "json") {
    out << ToJson(*report, JsonLayout::kIndented);
  } else {
    const ReportArguments& arguments = call.report_arguments;
    CYBER_PERF_RETURN_IF_ERROR(KeepModules(arguments.module_globs, &*report));
    if (call.verbose) {
      PrintFullReport(*report, arguments, out);
    } else {
      PrintShortReport(*report, arguments, out);
    }
  }
  return kDone;
}

absl::StatusOr<ExitCode> RunExplain(const Invocation& call, std::ostream& out) {
  std::optional<ProgressLine> progress(std::in_place);
  const absl::StatusOr<Explanation> explanation =
      Explain(call.paths, ShowingProgress(call.options, &*progress));
  progress.reset();
  CYBER_PERF_RETURN_IF_ERROR(explanation.status());
  if (call.format == "json") {
    out << ToJson(*explanation, JsonLayout::kIndented);
  } else {
    PrintWarnings("warning: ", *explanation);
    PrintExplanation(*explanation, out);
  }
  return kDone;
}

absl::StatusOr<ExitCode> RunExport(Invocation call, std::ostream& out) {
  CsvWriter csv(out);
  PerfettoWriter perfetto(out);
  Exporter* const exporter =
      call.format == "csv" ? static_cast<Exporter*>(&csv) : &perfetto;
  call.options.observer = exporter;
  const auto report = ReadTraces(call.paths, call);
  CYBER_PERF_RETURN_IF_ERROR(report.status());
  exporter->WriteBlindSpans(*report);
  PrintWarnings("warning: ", *report);
  TellOfExcerpt("note: ", *report);
  return kDone;
}

absl::StatusOr<ExitCode> RunDiff(Invocation call, std::ostream& out) {
  call.options.detailed = true;
  call.options.max_steps = 0;
  call.options.main_paths = true;
  const auto before = ReadTraces({call.paths[0]}, call);
  if (!before.ok()) {
    return Error("BEFORE: ", before.status().message());
  }
  const auto after = ReadTraces({call.paths[1]}, call);
  if (!after.ok()) {
    return Error("AFTER: ", after.status().message());
  }
  PrintWarnings("warning: BEFORE: ", *before);
  PrintWarnings("warning: AFTER: ", *after);
  TellOfExcerpt("note: BEFORE: ", *before);
  TellOfExcerpt("note: AFTER: ", *after);
  if (call.format == "html") {
    PrintPage(PageOfDiff(*before, *after, call.threshold), out);
  } else {
    PrintChanges(Diff(*before, *after, call.threshold), call.verbose, out);
  }
  return kDone;
}

absl::StatusOr<ExitCode> RunCheck(const Invocation& call, std::ostream& out) {
  const absl::StatusOr<std::vector<Rule>> rules = ReadBudget(call.budget);
  CYBER_PERF_RETURN_IF_ERROR(rules.status());
  std::optional<ProgressLine> progress(std::in_place);
  const absl::StatusOr<CheckResult> result =
      CheckTraces(*rules, call.paths, call.name_globs,
                  ShowingProgress(call.options, &*progress));
  progress.reset();
  CYBER_PERF_RETURN_IF_ERROR(result.status());
  PrintWarnings("warning: ", result->report);
  PrintVerdicts(result->verdicts, call.verbose, out);
  return Passed(result->verdicts) ? kDone : kBudgetBroken;
}

absl::StatusOr<ExitCode> RunTop(Invocation call) {
  if (IsPipe(InputPath(call.paths[0]))) {
    return Error(
        "top follows the files of a directory while they grow, so it cannot "
        "read a pipe; report can.");
  }
  call.options.name_filter = [&](absl::string_view name) {
    return IsSelected(call.name_globs, name);
  };
  CYBER_PERF_RETURN_IF_ERROR(
      ShowLive(call.paths[0], call.options, call.interval, call.count));
  return kDone;
}

absl::StatusOr<ExitCode> RunConvert(const Invocation& call, std::ostream& out) {
  if (call.out == "-") {
    return Error("convert writes files, so --out must name a directory.");
  }
  const absl::StatusOr<Conversion> result = Convert(
      call.paths,
      call.format == "data" ? TraceFormat::kText : TraceFormat::kCompact,
      call.out);
  CYBER_PERF_RETURN_IF_ERROR(result.status());
  for (const std::string& warning : result->warnings) {
    PrintParagraph("warning: ", warning, std::cerr);
  }
  out << "Wrote " << Counted(result->traces, "trace") << " into "
      << Printable(call.out) << ": " << Counted(result->bytes_written, "byte")
      << ", from " << FormatCount(result->bytes_read) << ".\n";
  if (!result->errors.empty()) {
    out.flush();  // The successes are worth printing too.
    return Error(absl::StrJoin(result->errors, "\n"));
  }
  return kDone;
}

absl::StatusOr<std::vector<event::Orphan>> RecoverInPlace(
    const std::string& directory) {
  if (IsPipe(InputPath(directory))) {
    return Error(
        "recover appends to the files of a directory, so it cannot read a "
        "pipe.");
  }
  if (std::error_code cause; !std::filesystem::is_directory(directory, cause)) {
    return Error(
        directory, ": ",
        cause ? cause.message() : "recover takes the directory of a trace");
  }
  std::vector<event::Orphan> orphans;
  for (const std::string& folder : FoldersWithTraces(directory)) {
    absl::c_move(event::Recover(folder), std::back_inserter(orphans));
  }
  return orphans;
}

absl::StatusOr<ExitCode> RunRecover(const Invocation& call, std::ostream& out) {
  const bool is_in_place = call.out.empty();
  const absl::StatusOr<std::vector<event::Orphan>> orphans =
      is_in_place ? RecoverInPlace(call.paths[0])
                  : event::RecoverElsewhere(call.out);
  CYBER_PERF_RETURN_IF_ERROR(orphans.status());
  if (orphans->empty()) {
    out << "Nothing to recover: no dead process of this user left a buffer "
        << (is_in_place ? "for " + Printable(call.paths[0])
                        : "whose trace cannot be found")
        << ".\n";
  }
  std::vector<std::string> errors;
  for (const event::Orphan& orphan : *orphans) {
    if (orphan.error.empty()) {
      out << "Recovered " << Counted(orphan.events, "event") << " of "
          << ModuleNameOf(orphan) << " (pid " << orphan.pid << ") into "
          << Printable(orphan.trace_path) << '\n';
    } else {
      errors.push_back(orphan.error);
    }
  }
  if (!errors.empty()) {
    out.flush();  // The successes are worth printing too.
    return Error(absl::StrJoin(errors, "\n"));
  }
  return kDone;
}

absl::StatusOr<ExitCode> RunCommand(const Invocation& call, std::ostream& out) {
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
      return RunReport(call, out);
    case Action::kExplain:
      return RunExplain(call, out);
    case Action::kExport:
      return RunExport(call, out);
    case Action::kDiff:
      return RunDiff(call, out);
    case Action::kCheck:
      return RunCheck(call, out);
    case Action::kTop:
      return RunTop(call);
    case Action::kConvert:
      return RunConvert(call, out);
    case Action::kRecover:
      break;
  }
  return RunRecover(call, out);
}

// This catches `--out traces/*.data`, where the name of the output was
// forgotten.
bool WouldOverwriteInput(const Invocation& call) {
  const std::filesystem::path out = call.out;
  std::error_code ignored;
  const auto is_out = [&](const std::string& input) {
    return std::filesystem::equivalent(out, InputPath(input), ignored);
  };
  const std::string name = out.filename();
  return is_out(call.budget) || absl::c_any_of(call.paths, is_out) ||
         (NameMatches("cyber_perf_*", name) &&
          (TraceStem(name) || MetaStem(name)));
}

absl::StatusOr<ExitCode> ParseAndRun(
    const std::vector<std::string>& arguments) {
  const absl::StatusOr<Invocation> call = ParseInvocation(arguments);
  CYBER_PERF_RETURN_IF_ERROR(call.status());
  // For two commands, --out is a directory, in which they replace nothing.
  const bool is_out_a_file =
      call->command == nullptr || (call->command->action != Action::kConvert &&
                                   call->command->action != Action::kRecover);
  if (is_out_a_file && WouldOverwriteInput(*call)) {
    return Error("--out=", call->out,
                 " names an input or a trace; choose another.");
  }
  Output output;
  CYBER_PERF_RETURN_IF_ERROR(output.Open(is_out_a_file ? call->out : ""));
  if ((call->format == "html" || call->format == "perfetto") &&
      output.IsTerminal()) {
    return Error("--format=", call->format,
                 " is not for a terminal; give --out=FILE.");
  }
  absl::StatusOr<ExitCode> code = RunCommand(*call, output.stream());
  if (code.ok()) {
    CYBER_PERF_RETURN_IF_ERROR(output.Close());
  }
  return code;
}

}  // namespace

int RunCommandLine(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    PrintHelp(nullptr, std::cerr);
    return kFailed;
  }
  const absl::StatusOr<ExitCode> code = ParseAndRun(arguments);
  if (!code.ok()) {
    std::cerr << "cyber_perf: ";
    for (const absl::string_view line :
         absl::StrSplit(code.status().message(), '\n')) {
      std::cerr << Printable(line) << '\n';
    }
  }
  return code.value_or(kFailed);
}

}  // namespace apollo::cyber::perf
