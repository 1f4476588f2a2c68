#include "cyber/tools/cyber_perf/top/snapshot.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/table.h"
#include "cyber/tools/cyber_perf/render/width.h"

namespace apollo::cyber::perf {

namespace {

constexpr int kMaxWarnings = 3;
// A blank line, the headings and "and N more".
constexpr size_t kSmallestTable = 3;

std::string Shown(const Distribution& values, int64_t ns) {
  return values.count() == 0 ? "-" : FormatDuration(ns);
}

// After a blank line, unless there are no rows.
std::vector<std::string> LinesOf(const Table& table, size_t columns) {
  if (table.empty()) {
    return {};
  }
  std::stringstream text;
  table.Print(text);
  std::vector<std::string> lines = {""};
  for (std::string line; std::getline(text, line);) {
    lines.push_back(line);
  }
  // The last column has the names, which differ most at their ends.
  const size_t indent = lines[1].rfind(' ') + 1;
  for (size_t row = 2; row < lines.size() && indent < columns; ++row) {
    lines[row] = lines[row].substr(0, indent) +
                 ElideStart(lines[row].substr(indent), columns - indent);
  }
  return lines;
}

void Shorten(size_t max_lines, std::vector<std::string>* table) {
  max_lines = std::max(max_lines, kSmallestTable);
  if (table->size() > max_lines) {
    const size_t hidden = table->size() - max_lines + 1;
    table->resize(max_lines);
    table->back() =
        "  and " + std::to_string(hidden) + " more (--name narrows)";
  }
}

}  // namespace

void Snapshot::Update(Report report) {
  report_ = std::move(report);
  for (const Channel& channel : report_.channels()) {
    lost_so_far_[channel.name()] += channel.lost();
  }
  for (const Mark& mark : report_.marks()) {
    last_mark_ = "Last mark: " + mark.reason() + " at " +
                 Time(static_cast<uint64_t>(mark.at_ns())).ToRfc3339();
  }
  std::stable_sort(report_.mutable_channels()->pointer_begin(),
                   report_.mutable_channels()->pointer_end(),
                   [this](const Channel* a, const Channel* b) {
                     return lost_so_far_[a->name()] > lost_so_far_[b->name()];
                   });
  std::stable_sort(
      report_.mutable_tasks()->pointer_begin(),
      report_.mutable_tasks()->pointer_end(),
      [](const Task* a, const Task* b) { return a->load() > b->load(); });
}

std::vector<std::string> Snapshot::Lines(size_t max_lines,
                                         size_t columns) const {
  std::vector<std::string> lines = {
      report_.files().empty() && report_.warnings().empty()
          ? "Waiting for a cyber_perf_*.data file."
          : Counted(report_.events(), "new event") + " in " +
                Counted(report_.files_size(), "file")};
  if (!last_mark_.empty()) {
    lines.push_back(last_mark_);
  }
  for (int i = 0; i < std::min(report_.warnings_size(), kMaxWarnings); ++i) {
    lines.push_back("Warning: " + report_.warnings(i));
  }

  std::vector<std::string> channels = ChannelLines(columns);
  std::vector<std::string> tasks = TaskLines(columns);
  const size_t room = max_lines - std::min(max_lines, lines.size());
  Shorten(room - std::min(tasks.size(), room / 2), &channels);
  Shorten(room - std::min(channels.size(), room), &tasks);
  lines.insert(lines.end(), channels.begin(), channels.end());
  lines.insert(lines.end(), tasks.begin(), tasks.end());
  lines.resize(std::min(lines.size(), max_lines));
  return lines;
}

// Names come last, so that a narrow terminal cuts them and not the figures.
std::vector<std::string> Snapshot::ChannelLines(size_t columns) const {
  Table table({"     RATE>", "LATENCY p50>", "    p99>", "    MAX>", "LOST>",
               "SO FAR>", "CHANNEL"});
  for (const Channel& channel : report_.channels()) {
    const Distribution& latency = channel.latency();
    table.AddRow(
        {FormatRate(channel.rate_hz()), Shown(latency, latency.p50_ns()),
         Shown(latency, latency.p99_ns()), Shown(latency, latency.max_ns()),
         FormatCount(channel.lost()),
         FormatCount(lost_so_far_.at(channel.name())), channel.name()});
  }
  return LinesOf(table, columns);
}

std::vector<std::string> Snapshot::TaskLines(size_t columns) const {
  Table table(
      {"     LOAD>", "  RUNS>", "RUN p50>", "    MAX>", "WAIT p99>", "TASK"});
  for (const Task& task : report_.tasks()) {
    table.AddRow({FormatShare(task.load()), FormatCount(task.runs()),
                  Shown(task.run_time(), task.run_time().p50_ns()),
                  Shown(task.run_time(), task.run_time().max_ns()),
                  Shown(task.wait(), task.wait().p99_ns()), task.name()});
  }
  return LinesOf(table, columns);
}

}  // namespace apollo::cyber::perf
