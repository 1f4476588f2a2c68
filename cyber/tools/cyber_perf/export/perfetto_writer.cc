#include "cyber/tools/cyber_perf/export/perfetto_writer.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

using Outcome = MessageRecord::Outcome;

// Perfetto tells processes apart by pid. Those with none, or with another's,
// get one from here on, above any that Linux gives.
constexpr int kFirstMadeUpPid = 5'000'000;

}  // namespace

void PerfettoWriter::OnBegin(const Report& outline) {
  timeline_.Start(outline.origin_ns());
  std::set<int> pids;
  int made_up_pid = kFirstMadeUpPid;
  for (const Process& process : outline.processes()) {
    int pid = process.pid();
    while (pid <= 0 || !pids.insert(pid).second) {
      pid = made_up_pid++;
    }
    processes_.push_back({timeline_.AddProcess(pid, process.label()), {}});
  }

  // Perfetto counts from the first event, so this makes its times the report's.
  const Timeline::TrackId marks =
      timeline_.AddTrack(Timeline::kNoParent, "marks");
  timeline_.Instant(marks, outline.origin_ns(), {"start of trace"});
  for (const Mark& mark : outline.marks()) {
    timeline_.Instant(marks, mark.at_ns(), {"mark: " + mark.reason()});
  }
  for (const ClockStep& step : outline.clock_steps()) {
    timeline_.Instant(marks, step.at_ns(),
                      {"clock step of " + FormatDuration(step.step_ns()),
                       {{"step_ns", step.step_ns()}}});
  }
}

void PerfettoWriter::OnMessage(const MessageRecord& message) {
  const std::string seq = "seq " + std::to_string(message.seq);
  const std::vector<Step> send = Steps(message, 0, kFirstReaderStage);
  const bool delivered = message.outcome == Outcome::kDelivered;
  const uint64_t flow = delivered ? ++last_flow_ : 0;

  if (message.first_of_send) {
    Draw(LanesOf(message.writer, "send", message.channel), send,
         {seq, {}, flow});
  } else if (delivered) {
    // One flow through several receipts would lead from reader to reader.
    timeline_.Instant(LanesOf(message.writer, "send", message.channel).first(),
                      send.front().first,
                      {seq + " to another reader", {}, flow});
  }
  if (message.reader == kNoProcess) {
    return;
  }

  Lanes& reader = LanesOf(message.reader, "receive", message.channel);
  if (delivered || message.outcome == Outcome::kUnpaired) {
    Timeline::Label label{seq, {}, flow};
    if (delivered) {
      label.arguments.emplace_back("latency_ns", message.latency_ns);
    }
    Draw(reader, Steps(message, kFirstReaderStage, kStageCount), label);
  } else {
    timeline_.Instant(
        reader.first(), send.front().first,
        {(message.outcome == Outcome::kLost ? "lost " : "maybe lost ") + seq});
  }
}

void PerfettoWriter::OnRun(const RunRecord& run) {
  const std::vector<Step> steps = {{run.begin_ns, ""}, {run.end_ns, ""}};
  Timeline::Label label{std::string(run.task),
                        {{"processor", run.processor}, {"state", run.state}}};
  if (run.has_wait) {
    label.arguments.emplace_back("wait_ns", run.wait_ns);
  }
  Draw(LanesOf(run.process, "task", run.task), steps, label);
  if (IsPinned(run.processor)) {
    Draw(LanesOf(run.process, "processor", std::to_string(run.processor)),
         steps, {label.name});
  } else if (run.processor >= kFirstThreadProcessor) {
    // Perfetto stacks tracks of one name, so nested spans show as such.
    Draw(LanesOf(run.process, "thread",
                 std::to_string(run.processor - kFirstThreadProcessor)),
         steps, {label.name});
  }
}

std::vector<PerfettoWriter::Step> PerfettoWriter::Steps(
    const MessageRecord& message, int first_stage, int end_stage) {
  std::vector<Step> steps;
  for (int stage = first_stage; stage < end_stage; ++stage) {
    if (message.Has(stage)) {
      steps.emplace_back(message.stamps_ns[stage], StageName(stage));
    }
  }
  // NOTIFY can be stamped after the callback has begun.
  std::stable_sort(
      steps.begin(), steps.end(),
      [](const Step& a, const Step& b) { return a.first < b.first; });
  return steps;
}

Lanes& PerfettoWriter::LanesOf(int process, absl::string_view kind,
                               absl::string_view name) {
  ProcessTracks& tracks = processes_[process];
  const std::string title = absl::StrCat(kind, " ", name);
  return tracks.lanes.try_emplace(title, &timeline_, tracks.track, title)
      .first->second;
}

void PerfettoWriter::Draw(Lanes& lanes, const std::vector<Step>& steps,
                          Timeline::Label label) {
  const int64_t begin_ns = steps.front().first;
  const int64_t end_ns = steps.back().first;
  if (end_ns <= begin_ns) {
    timeline_.Instant(lanes.first(), begin_ns, label);
    return;
  }
  const std::optional<Timeline::TrackId> track = lanes.Take(begin_ns, end_ns);
  if (!track) {
    label.arguments.emplace_back("duration_ns", end_ns - begin_ns);
    timeline_.Instant(lanes.first(), begin_ns, label);
    return;
  }
  timeline_.Begin(*track, begin_ns, label);
  for (size_t i = 1; steps.size() > 2 && i < steps.size(); ++i) {
    timeline_.Begin(
        *track, steps[i - 1].first,
        {absl::StrCat(steps[i - 1].second, " -> ", steps[i].second)});
    timeline_.End(*track, steps[i].first);
  }
  timeline_.End(*track, end_ns);
}

}  // namespace apollo::cyber::perf
