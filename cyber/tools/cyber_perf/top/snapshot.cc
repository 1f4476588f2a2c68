#include "cyber/tools/cyber_perf/top/snapshot.h"

#include <algorithm>
#include <utility>

#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/usage_tables.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

constexpr int kMaxWarnings = 3;
// A table needs room for a blank line, its headings and "and N more".
constexpr size_t kMinTableLines = 3;

std::string TimeCell(const Distribution& values, int64_t ns) {
  return values.count() == 0 ? "-" : FormatDuration(ns);
}

// Returns a blank line and the lines of `table`, or nothing if it has no rows.
std::vector<std::string> LinesOf(const Table& table, size_t columns) {
  if (table.empty()) {
    return {};
  }
  std::vector<std::string> lines = table.Lines(columns);
  lines.insert(lines.begin(), "");
  return lines;
}

void Shorten(size_t max_lines, std::vector<std::string>* table) {
  max_lines = std::max(max_lines, kMinTableLines);
  if (table->size() > max_lines) {
    const size_t hidden = table->size() - max_lines + 1;
    table->resize(max_lines);
    table->back() = absl::StrCat("  and ", hidden, " more (--name narrows)");
  }
}

}  // namespace

void Snapshot::Update(Report report) {
  report_ = std::move(report);
  has_cpu_loads_ = has_cpu_loads_ || HasCpuLoads(TasksApart(report_));
  for (const Channel& channel : report_.channels()) {
    Totals& totals = so_far_[channel.name()];
    totals.lost += channel.lost();
    totals.skipped += channel.skipped();
  }
  for (const Mark& mark : report_.marks()) {
    last_mark_ =
        absl::StrCat("Last mark: ", mark.reason(), " at ",
                     Time(static_cast<uint64_t>(mark.at_ns())).ToRfc3339());
  }
  std::stable_sort(report_.mutable_channels()->pointer_begin(),
                   report_.mutable_channels()->pointer_end(),
                   [this](const Channel* a, const Channel* b) {
                     const Totals& x = so_far_[a->name()];
                     const Totals& y = so_far_[b->name()];
                     return x.lost + x.skipped > y.lost + y.skipped;
                   });
}

std::vector<std::string> Snapshot::Lines(size_t max_lines,
                                         size_t columns) const {
  std::vector<std::string> lines = {
      report_.files().empty() && report_.warnings().empty()
          ? "Waiting for a cyber_perf_*.data or .trace file."
          : absl::StrCat(Counted(report_.events(), "new event"), " in ",
                         Counted(report_.files_size(), "file"))};
  if (!last_mark_.empty()) {
    lines.push_back(last_mark_);
  }
  for (int i = 0; i < std::min(report_.warnings_size(), kMaxWarnings); ++i) {
    lines.push_back("Warning: " + report_.warnings(i));
  }

  std::vector<std::string> channels = LinesOf(ChannelTable(), columns);
  std::vector<std::string> tasks = LinesOf(TaskTable(), columns);
  // Each table gets half of the room, and whatever the other does not need.
  const size_t room = max_lines - std::min(max_lines, lines.size());
  Shorten(room - std::min(tasks.size(), room / 2), &channels);
  Shorten(room - std::min(channels.size(), room), &tasks);
  lines.insert(lines.end(), channels.begin(), channels.end());
  lines.insert(lines.end(), tasks.begin(), tasks.end());
  lines.resize(std::min(lines.size(), max_lines));
  return lines;
}

// Names come last, so that a narrow terminal cuts them and not the figures. The
// spaces in the headings keep the columns from moving between snapshots.
Table Snapshot::ChannelTable() const {
  Table table({"     RATE>", "LATENCY p50>", "    p99>", "    MAX>", "LOST>",
               "SO FAR>", "SKIPPED>", "SO FAR>", "CHANNEL"});
  for (const Channel& channel : report_.channels()) {
    const Distribution& latency = channel.latency();
    const Totals& totals = so_far_.at(channel.name());
    // Blank cells keep the columns out of a trace that has no callbacks.
    const auto skips = [&](int64_t count) {
      return channel.consumers().empty() ? "" : FormatCount(count);
    };
    table.AddRow(
        {FormatRate(channel.rate_hz()), TimeCell(latency, latency.p50_ns()),
         TimeCell(latency, latency.p99_ns()),
         TimeCell(latency, latency.max_ns()), FormatCount(channel.lost()),
         FormatCount(totals.lost), skips(channel.skipped()),
         skips(totals.skipped), channel.name()});
  }
  return table;
}

Table Snapshot::TaskTable() const {
  Table table({"     LOAD>", "    CPU>", "  RUNS>", "RUN p50>", "    MAX>",
               "MAX PREEMPTED>", "BLOCKED>", "WAIT p99>", "TASK"});
  std::vector<TaskRow> tasks = TasksApart(report_);
  std::stable_sort(tasks.begin(), tasks.end(),
                   [](const TaskRow& a, const TaskRow& b) {
                     return a.task->load() > b.task->load();
                   });
  for (const TaskRow& row : tasks) {
    const Task& task = *row.task;
    // Blank cells keep these columns out of a trace that is not measured.
    const auto longest = [this](const Distribution& part) {
      return has_cpu_loads_ ? TimeCell(part, part.max_ns()) : "";
    };
    table.AddRow({FormatShare(task.load()),
                  has_cpu_loads_ ? CpuLoadCell(task) : "",
                  FormatCount(task.runs()),
                  TimeCell(task.run_time(), task.run_time().p50_ns()),
                  TimeCell(task.run_time(), task.run_time().max_ns()),
                  longest(task.preempted_time()), longest(task.blocked_time()),
                  TimeCell(task.wait(), task.wait().p99_ns()), row.title});
  }
  return table;
}

}  // namespace apollo::cyber::perf
