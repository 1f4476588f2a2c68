#include "cyber/tools/cyber_perf/cli/usage.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "gflags/gflags.h"

#include "cyber/tools/cyber_perf/render/text_width.h"

namespace apollo::cyber::perf {

namespace {

// invocation.cc describes each flag as "VALUE: Meaning."
std::pair<std::string, std::string> DescriptionOf(const Command& command,
                                                  const std::string& name) {
  const auto own = command.flag_descriptions.find(name);
  return absl::StrSplit(
      own != command.flag_descriptions.end()
          ? std::string(own->second)
          : gflags::GetCommandLineFlagInfoOrDie(name.c_str()).description,
      absl::MaxSplits(": ", 1));
}

void PrintFlags(const Command& command, std::ostream& out) {
  out << (command.flags.empty() ? "" : "\nFlags:\n");
  for (const std::string& name : command.flags) {
    PrintParagraph(absl::StrFormat("  %-23s", FlagWithValue(command, name)),
                   DescriptionOf(command, name).second, out);
  }
}

void PrintExample(const Command& command, const Command::Example& example,
                  std::ostream& out) {
  out << "  # " << example.purpose << "\n  cyber_perf " << command.name << ' '
      << example.arguments << '\n';
}

}  // namespace

const std::vector<Command>& Commands() {
  static const auto* const commands = new std::vector<Command>{
      {Action::kReport,
       "report",
       "[--format=text|json|html] [--out=FILE] [--chain=A,Z] PATH...",
       "Show latency, loss, skips, rates, tasks and chains, findings first",
       Command::kOneOrMore,
       {"format", "out", "chain", "from", "to", "name", "module", "horizon",
        "clock-offset", "full-pass", "verbose"},
       {},
       {"text", "json", "html"},
       {{"Where did the time go?", "traces/"},
        {"From a lidar scan to the command that it led to",
         "--chain=/lidar,/control traces/"},
        {"One module's channels and tasks", "--module=planning traces/"},
        {"A page to investigate in", "--format=html --out=report.html traces/"},
        {"Two seconds of the sensors, in full",
         "--from=10s --to=12s --name='/sensor/*' --verbose traces/"}}},
      {Action::kExplain,
       "explain",
       "[--chain=A,Z | --name=NAME] [--seq=N] [--at=TIME] PATH...",
       "Lay out the way of one message or run, by default the worst, and its "
       "cause",
       Command::kOneOrMore,
       {"chain", "name", "seq", "at", "took", "format", "out", "from", "to",
        "horizon", "clock-offset", "full-pass"},
       {},
       {"text", "json"},
       {{"Why was it late?", "traces/"},
        {"One lidar scan, up to the command that it led to",
         "--chain=/lidar,/control --seq=99 traces/"},
        {"What a task was doing at some moment",
         "--name=planning --at=3.922s traces/"}},
       {{"chain",
         "A,Z: A message on channel A, up to the first on Z that it led to."},
        {"name",
         "NAME: A message of this channel, or a run of this reader or task. It "
         "may be a glob."}}},
      {Action::kExport,
       "export",
       "--format=perfetto|csv --out=FILE PATH...",
       "Write a timeline for Perfetto, or a row per message and task run",
       Command::kOneOrMore,
       {"format", "out", "from", "to", "name", "horizon", "clock-offset",
        "full-pass"},
       {"out"},
       {"perfetto", "csv"},
       {{"A timeline to open in ui.perfetto.dev",
         "--format=perfetto --out=run.pftrace traces/"},
        {"Rows for pandas, DuckDB or Spark",
         "--format=csv --out=run.csv.gz traces/"}}},
      {Action::kDiff,
       "diff",
       "[--format=text|html] [--out=FILE] BEFORE AFTER",
       "Compare two runs, with the real changes first",
       2,
       {"threshold", "chain", "from", "to", "name", "horizon", "clock-offset",
        "full-pass", "verbose", "format", "out"},
       {},
       {"text", "html"},
       {{"Did this change make it worse?", "before/ after/"},
        {"A page with the distributions overlaid",
         "--out=diff.html before/ after/"},
        {"Only large changes, once the programs are warm",
         "--threshold=25 --from=5s before/ after/"}}},
      {Action::kCheck,
       "check",
       "--budget=FILE PATH...",
       "Hold a run to a budget: each limit held, is broken or cannot be shown",
       Command::kOneOrMore,
       {"budget", "from", "to", "name", "horizon", "clock-offset", "verbose",
        "out"},
       {"budget"},
       {},
       {{"May this build ship?", "--budget=budget.txt traces/"}}},
      {Action::kTop,
       "top",
       "DIR",
       "Follow running programs: rates, latency, loss and load",
       1,
       {"interval", "count", "from", "to", "name", "horizon", "clock-offset"},
       {},
       {},
       {{"Watch a running system; q quits", "traces/"},
        {"Log six snapshots, ten seconds apart",
         "--interval=10s --count=6 traces/ > top.log"}}},
      {Action::kConvert,
       "convert",
       "--format=compact|data --out=DIR PATH...",
       "Write each trace in the other format, with its .meta file",
       Command::kOneOrMore,
       {"format", "out"},
       {"format", "out"},
       {"compact", "data"},
       {{"Keep traces in a tenth of the space",
         "--format=compact --out=archive/ traces/"},
        {"Text for a tool that reads Cyber RT's format",
         "--format=data --out=text/ archive/"}},
       {{"format", "FORMAT: compact for .trace files, or data for text."},
        {"out", "DIR: Write the new files here. None is ever replaced."}}},
      {Action::kRecover,
       "recover",
       "DIR | --out=DIR",
       "Append to their traces what crashed programs had not yet written",
       1,
       {"out"},
       {},
       {},
       {{"After a crash, as the same user and before a reboot", "traces/"},
        {"Those whose traces are in another container, or were deleted",
         "--out=rescued/"}},
       {{"out",
         "DIR: Instead, write here each buffer whose trace cannot be found."}}},
  };
  return *commands;
}

std::string FlagWithValue(const Command& command, const std::string& name) {
  const std::string value = DescriptionOf(command, name).first;
  return absl::StrCat("--", name, value.empty() ? "" : "=", value);
}

void PrintHelp(const Command* command, std::ostream& out) {
  if (command == nullptr) {
    out << "cyber_perf reads Cyber RT's performance traces.\n\nUsage:\n";
    for (const Command& each : Commands()) {
      out << "  cyber_perf " << each.name << ' ' << each.synopsis << "\n      "
          << each.summary << ".\n";
    }
    out << "  cyber_perf COMMAND --help\n  cyber_perf --version\n\n"
           "PATH is a trace, or a directory of cyber_perf_*.data and .trace "
           "files,\nwith its subfolders. Files may be compressed as .gz or "
           ".zst. A pipe,\nor - for standard input, may carry one trace.\n"
           "--from, --to and --name narrow what is read.\n\nExamples:\n";
    for (const Command& each : Commands()) {
      PrintExample(each, each.examples.front(), out);
    }
  } else {
    out << "Usage: cyber_perf " << command->name << ' ' << command->synopsis
        << "\n\n"
        << command->summary << ".\n";
    PrintFlags(*command, out);
    out << "\nExamples:\n";
    for (const Command::Example& example : command->examples) {
      PrintExample(*command, example, out);
    }
    if (command->action == Action::kCheck) {
      out << R"(
A budget is protobuf text. Names may be globs:
  channel { name: "/sensor/*"  latency { p99: "2ms" }  max_lost: 0  max_skipped: 0  min_rate_hz: 9.5 }
  task    { name: "planning*"  wait { p99: "1ms" }  run_time { max: "20ms" } }
  task    { name: "fusion"  cpu_time { p99: "8ms" }  preempted_time { max: "5ms" }  blocked_time { max: "2ms" }  max_cpu_load_percent: 30 }
  chain   { name: "/lidar,/control"  latency { p99: "250ms" }  reaction { max: "180ms" } }

A limit cannot be shown if the trace has not seen all that could break it. A rule may allow for some:
  channel { name: "/debug/*"  max_lost: 0  max_unseen_percent: 2 }
)";
    }
  }
  out << "\nExit status: 0 done, 1 a limit is broken or cannot be shown,\n2 a "
         "wrong call, no "
         "readable trace or a failed write.\n";
}

}  // namespace apollo::cyber::perf
