#include "cyber/tools/cyber_perf/render/text_report.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"

#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/render/cells.h"
#include "cyber/tools/cyber_perf/render/flow_tables.h"
#include "cyber/tools/cyber_perf/render/table.h"
#include "cyber/tools/cyber_perf/render/text_width.h"
#include "cyber/tools/cyber_perf/render/usage_tables.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// A brief report shows this many stages and gaps of each channel, and lists all
// files only if there are at most this many.
constexpr size_t kBriefStages = 3;
constexpr int kBriefGaps = 1;
constexpr int kBriefFiles = 10;

// Returns the stage with the highest maximum, and those with the highest means.
std::set<const Stage*> SlowestStages(const Channel& channel) {
  std::vector<const Stage*> stages(channel.stages().pointer_begin(),
                                   channel.stages().pointer_end());
  if (stages.size() > kBriefStages) {
    const auto by_max = [](const Stage* a, const Stage* b) {
      return a->latency().max_ns() < b->latency().max_ns();
    };
    const auto by_falling_mean = [](const Stage* a, const Stage* b) {
      return a->latency().mean_ns() > b->latency().mean_ns();
    };
    std::swap(stages[0], *absl::c_max_element(stages, by_max));
    std::sort(stages.begin() + 1, stages.end(), by_falling_mean);
    stages.resize(kBriefStages);
  }
  return {stages.begin(), stages.end()};
}

class TextReport {
 public:
  TextReport(const Report& report, Detail detail, std::ostream& out)
      : report_(report), brief_(detail == Detail::kBrief), out_(out) {
    for (const Process& process : report.processes()) {
      labels_by_path_[process.path()] = process.label();
    }
  }

  void Print() {
    PrintSummary();
    PrintFindings();
    PrintSentences("Warnings", report_.warnings());
    PrintRecordings();
    PrintMarks();
    PrintClockSteps();
    PrintStops(report_, out_);
    PrintChains(report_, brief_, out_);
    PrintChannels();
    PrintConsumers(report_, out_);
    PrintServices(report_, out_);
    PrintEdges(report_, out_);
    PrintStages();
    PrintRates();
    PrintTasks();
    PrintUsages(report_, tasks_, brief_, out_);
    PrintActivations();
    PrintProcessors();
    PrintFiles();
    PrintSuggestedChains();
    PrintSentences("Notes", report_.notes());
  }

 private:
  std::string When(int64_t stamp_ns) const {
    return RelativeTime(report_, stamp_ns);
  }

  // The time between two recordings does not count.
  int64_t RecordedNs() const {
    const TimeSpan events = {report_.begin_ns(), report_.end_ns()};
    int64_t ns = events.length_ns();
    for (int i = 1; i < report_.recordings_size(); ++i) {
      const TimeSpan between = {report_.recordings(i - 1).end_ns(),
                                report_.recordings(i).begin_ns()};
      ns -= std::max<int64_t>(between.Within(events).length_ns(), 0);
    }
    return ns;
  }

  void PrintSummary() {
    const int processes = report_.processes_size();
    out_ << Counted(report_.events(), "event") << " from " << processes
         << (processes == 1 ? " process" : " processes");
    if (report_.events() > 0) {
      out_ << " over " << FormatDuration(RecordedNs())
           << (report_.recordings_size() > 1
                   ? " in " + Counted(report_.recordings_size(), "recording")
                   : "")
           << "; times count from "
           << Time(static_cast<uint64_t>(report_.origin_ns())).ToRfc3339();
    }
    out_ << '\n';
    PrintParagraph("", report_.completeness().text(), out_);
  }

  void PrintFindings() {
    out_ << (report_.findings().empty() ? "" : "\nFindings\n");
    int number = 0;
    for (const Finding& finding : report_.findings()) {
      PrintParagraph(absl::StrCat("  ", ++number, ". "), finding.text(), out_);
      if (!finding.command().empty()) {
        out_ << "     $ " << finding.command() << '\n';
      }
    }
  }

  void PrintSentences(
      const char* title,
      const google::protobuf::RepeatedPtrField<std::string>& sentences) {
    if (!sentences.empty()) {
      out_ << '\n' << title << '\n';
    }
    for (const std::string& sentence : sentences) {
      PrintParagraph("  - ", sentence, out_);
    }
  }

  void PrintRecordings() {
    Table table({"RECORDING>", "FROM>", "TO>"});
    for (int i = 0; i < report_.recordings_size(); ++i) {
      table.AddRow({absl::StrCat(i + 1), When(report_.recordings(i).begin_ns()),
                    When(report_.recordings(i).end_ns())});
    }
    if (report_.recordings_size() > 1) {
      table.PrintSection("Recordings", out_);
    }
  }

  void PrintMarks() {
    Table marks({"AT>", "PROCESS", "REASON"});
    for (const Mark& mark : report_.marks()) {
      marks.AddRow(
          {When(mark.at_ns()), labels_by_path_[mark.path()], mark.reason()});
    }
    marks.PrintSection("Marks", out_);
  }

  void PrintClockSteps() {
    Table steps({"AT>", "STEP>", "SEEN BY"});
    for (const ClockStep& step : report_.clock_steps()) {
      steps.AddRow({When(step.at_ns()), FormatDuration(step.step_ns()),
                    labels_by_path_[step.path()]});
    }
    steps.PrintSection("Clock steps (kept out of the figures)", out_);
  }

  void PrintChannels() {
    Table table({"CHANNEL", "SENT>", "RECEIVED>", "LOST>", "MAYBE LOST>",
                 "UNPAIRED>", "DUPLICATES>", "HISTORY>", "p50>", "p99>", "MAX>",
                 "WORST"});
    // This takes a Channel or a Reader, which have the same fields for
    // receipts.
    const auto receipts = [this](const auto& of) {
      const bool loss_is_known = of.latency().count() > 0 || of.lost() > 0;
      return Cells{FormatCount(of.received()),
                   loss_is_known ? FormatCount(of.lost()) : "-",
                   CountIfAny(of.maybe_lost()),
                   CountIfAny(of.unpaired()),
                   CountIfAny(of.duplicates()),
                   CountIfAny(of.history())} +
             Percentiles(of.latency()) +
             Cells{WorstMessage(report_, of.latency(), of.worst())};
    };
    for (const Channel& channel : report_.channels()) {
      table.AddRow(Cells{channel.name(), FormatCount(channel.sent())} +
                   receipts(channel));
      if (!brief_ || channel.readers_size() > 1 ||
          channel.lost() + channel.maybe_lost() > 0) {
        for (const Reader& reader : channel.readers()) {
          table.AddRow(Cells{"  to " + labels_by_path_[reader.path()], ""} +
                       receipts(reader));
        }
      }
    }
    table.PrintSection("Channels: latency from send to the reader's last stage",
                       out_);
  }

  void PrintStages() {
    Table table({"CHANNEL", "STAGE", "MEAN>", "p50>", "p99>", "MAX>"});
    bool abridged = false;
    for (const Channel& channel : report_.channels()) {
      const std::set<const Stage*> slowest = SlowestStages(channel);
      std::string name = channel.name();
      for (const Stage& stage : channel.stages()) {
        if (brief_ && slowest.count(&stage) == 0) {
          abridged = true;
          continue;
        }
        table.AddRow(Cells{name, stage.from() + " -> " + stage.to(),
                           FormatDuration(stage.latency().mean_ns())} +
                     Percentiles(stage.latency()));
        name.clear();
      }
    }
    table.PrintSection(
        abridged ? "Stages: the slowest of each channel (--verbose shows all)"
                 : "Stages",
        out_);
  }

  void PrintRates() {
    Table table({"CHANNEL", "RATE>", "PERIOD p50>", "p99>", "MAX>", "WRITERS>",
                 "UNRECORDED>", "GAPS>", "LONGEST"});
    for (const Channel& channel : report_.channels()) {
      if (channel.period().count() == 0) {
        continue;
      }
      Cells row =
          Cells{channel.name(), FormatRate(channel.rate_hz())} +
          Percentiles(channel.period()) +
          Cells{channel.writers() > 1 ? FormatCount(channel.writers()) : "",
                CountIfAny(channel.unrecorded_sends()),
                FormatCount(channel.gap_count())};
      if (channel.gaps().empty()) {
        table.AddRow(row);
      }
      for (int i = 0; i < channel.gaps_size() && (!brief_ || i < kBriefGaps);
           ++i) {
        const Gap& gap = channel.gaps(i);
        table.AddRow(row + Cells{absl::StrCat(FormatDuration(gap.length_ns()),
                                              " after seq ", gap.after_seq(),
                                              " at ", When(gap.at_ns()))});
        row = Cells(row.size());  // Further gaps stand alone in their rows.
      }
    }
    table.PrintSection("Rates", out_);
  }

  void PrintTasks() {
    Table table({"TASK", "RUNS>", "LOAD>", "CPU>", "RUN p50>", "p99>", "MAX>",
                 "WAIT p50>", "p99>", "MAX>"});
    const bool has_cpu_loads = HasCpuLoads(tasks_);
    for (const Task& task : tasks_) {
      // Most tasks of a pool never get a job.
      if (brief_ && task.runs() == 0 && fact::IsPoolTaskName(task.name())) {
        continue;
      }
      table.AddRow(Cells{task.name(), FormatCount(task.runs()),
                         FormatShare(task.load()),
                         has_cpu_loads ? CpuLoadCell(task) : ""} +
                   Percentiles(task.run_time()) + Percentiles(task.wait()));
    }
    table.PrintSection("Tasks", out_);
  }

  void PrintActivations() {
    Table table({"TASK", "COUNT>", "p50>", "p99>", "MAX>", "LONGEST RUN>",
                 "LONGEST WAIT>"});
    const auto when = [this](const Distribution& values, const Worst& worst) {
      return values.count() == 0 ? "" : "at " + When(worst.at_ns());
    };
    for (const Task& task : tasks_) {
      if (task.activations() > 0) {
        table.AddRow(Cells{task.name(), FormatCount(task.activations())} +
                     Percentiles(task.activation_time()) +
                     Cells{when(task.run_time(), task.worst_run()),
                           when(task.wait(), task.worst_wait())});
      }
    }
    table.PrintSection("Activations: from wake-up to the next wait for data",
                       out_);
  }

  void PrintProcessors() {
    Table table({"PROCESS", "PROCESSOR>", "BUSY>", "RUNS>", "TASKS"});
    for (const Processor& processor : report_.processors()) {
      table.AddRow(
          {labels_by_path_[processor.path()], absl::StrCat(processor.id()),
           FormatShare(processor.utilization()), FormatCount(processor.runs()),
           absl::StrJoin(processor.tasks(), ", ")});
    }
    table.PrintSection("Pinned processors", out_);
  }

  void PrintFiles() {
    const bool abridged = brief_ && report_.files_size() > kBriefFiles;
    Table table({"PROCESS", "EVENTS>", "DROPPED>", "BAD LINES>", "", "FILE"});
    std::set<std::string> listed;
    for (const File& file : report_.files()) {
      const bool first_part = listed.insert(file.process()).second;
      if (abridged && !first_part && !file.truncated() &&
          file.dropped() + file.bad_lines() + file.damaged_bytes() == 0) {
        continue;
      }
      const char* const damage = file.damaged_bytes() > 0 ? "damaged" : "";
      table.AddRow({labels_by_path_[file.process()], FormatCount(file.events()),
                    file.has_meta() ? FormatCount(file.dropped()) : "unknown",
                    CountIfAny(file.bad_lines()),
                    file.truncated() ? "cut short" : damage, file.path()});
    }
    table.PrintSection(abridged ? "Files: first parts, and those with faults "
                                  "(--verbose shows all)"
                                : "Files",
                       out_);
  }

  void PrintSuggestedChains() {
    std::set<std::string> shown;
    for (const Chain& chain : report_.chains()) {
      shown.insert(absl::StrJoin(chain.channels(), ","));
    }
    const char* title = "\nChains that this trace suggests\n";
    for (const SuggestedChain& chain : report_.suggested_chains()) {
      if (shown.count(chain.name()) == 0) {
        out_ << title << "  --chain=" << ShellWord(chain.name())
             << (chain.guess() ? "  # a guess from timing alone\n" : "\n");
        title = "";
      }
    }
  }

  const Report& report_;
  const std::vector<Task> tasks_ = TasksApart(report_);
  const bool brief_;
  std::ostream& out_;
  std::map<std::string, std::string> labels_by_path_;
};

}  // namespace

void PrintTextReport(const Report& report, Detail detail, std::ostream& out) {
  TextReport(report, detail, out).Print();
}

}  // namespace apollo::cyber::perf
