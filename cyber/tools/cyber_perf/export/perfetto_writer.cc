#include "cyber/tools/cyber_perf/export/perfetto_writer.h"

#include <algorithm>
#include <set>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

using Outcome = MessageRecord::Outcome;

// Perfetto tells processes apart by pid. Those with none, or with another's,
// get one from here on, above any that Linux gives.
constexpr int kFirstMadeUpPid = 5'000'000;

// The flows of deliveries count from 1, and those of causes from here.
constexpr uint64_t kFirstFlowOfCauses = uint64_t{1} << 62;

std::vector<uint64_t> FlowsOf(const std::vector<uint64_t>& causes,
                              uint64_t delivery) {
  std::vector<uint64_t> flows;
  if (delivery != 0) {
    flows.push_back(delivery);
  }
  for (const uint64_t cause : causes) {
    flows.push_back(kFirstFlowOfCauses + cause);
  }
  return flows;
}

std::string NameSeqs(uint64_t first, int64_t count) {
  return count == 1 ? absl::StrCat("seq ", first)
                    : absl::StrCat("seq ", first, " and ", count - 1, " more");
}

void AddArguments(const std::optional<fact::Usage>& usage,
                  PerfettoStream::Label* label) {
  if (!usage) {
    return;
  }
  auto& arguments = label->arguments;
  arguments.emplace_back("thread", usage->thread);
  if (usage->last_cpu >= 0) {
    arguments.emplace_back("cpu", usage->last_cpu);
  }
  arguments.emplace_back("cpu_ns", usage->cpu_ns);
  if (usage->is_undivided) {
    arguments.emplace_back("off_cpu_ns",
                           usage->preempted_ns + usage->blocked_ns);
  } else {
    arguments.emplace_back("preempted_ns", usage->preempted_ns);
    arguments.emplace_back("blocked_ns", usage->blocked_ns);
  }
  arguments.emplace_back("major_faults", usage->major_faults);
}

}  // namespace

void PerfettoWriter::WriteHeader(const Report& outline) {
  stream_.Start(outline.origin_ns());
  std::set<int> pids;
  int made_up_pid = kFirstMadeUpPid;
  for (const Process& process : outline.processes()) {
    int pid = process.pid();
    while (pid <= 0 || !pids.insert(pid).second) {
      pid = made_up_pid++;
    }
    processes_.push_back({stream_.AddProcess(pid, process.label()), {}});
  }

  // Perfetto counts from the first event, so this makes its times the report's.
  marks_ = stream_.AddTrack(PerfettoStream::kNoParent, "marks");
  stream_.Instant(marks_, outline.origin_ns(), {"start of trace"});
  for (const Mark& mark : outline.marks()) {
    stream_.Instant(marks_, mark.at_ns(), {"mark: " + mark.reason()});
  }
  for (const ClockStep& step : outline.clock_steps()) {
    stream_.Instant(marks_, step.at_ns(),
                    {"clock step of " + FormatDuration(step.step_ns()),
                     {{"step_ns", step.step_ns()}}});
  }
}

void PerfettoWriter::WriteBlindSpans(const Report& report) {
  for (const BlindSpan& blind : report.blind_spans()) {
    stream_.Instant(marks_, std::max(blind.begin_ns(), report.origin_ns()),
                    {"blind span: " + Describe(report, blind)});
  }
}

void PerfettoWriter::WriteMessage(const MessageRecord& message) {
  const std::string seq = NameSeqs(message.seq, message.count);
  const StageSet stages = message.stamps.stages();
  const std::vector<Step> send =
      Steps(message.stamps, stages.Before(kFirstReaderStage));
  const bool delivered = message.outcome == Outcome::kDelivered;
  const uint64_t flow = delivered ? ++last_flow_ : 0;

  if (message.first_of_send) {
    Draw(TracksOf(message.writer, "send", message.channel), send,
         {seq, {}, FlowsOf(message.caused_by, flow)});
  } else if (delivered) {
    // One flow through several receipts would lead from reader to reader.
    stream_.Instant(TracksOf(message.writer, "send", message.channel).first(),
                    send.front().first,
                    {seq + " to another reader", {}, {flow}});
  }
  if (message.reader == kNoProcess) {
    return;
  }

  TrackGroup& reader = TracksOf(message.reader, "receive", message.channel);
  if (message.HasReceipt()) {
    const char* kind = message.outcome == Outcome::kHistory     ? "history "
                       : message.outcome == Outcome::kDuplicate ? "duplicate "
                                                                : "";
    PerfettoStream::Label label{kind + seq, {}, FlowsOf(message.causing, flow)};
    if (message.latency_ns) {
      label.arguments.emplace_back("latency_ns", *message.latency_ns);
    }
    Draw(reader, Steps(message.stamps, stages.From(kFirstReaderStage)), label);
  } else {
    stream_.Instant(
        reader.first(), send.front().first,
        {(message.outcome == Outcome::kLost ? "lost " : "maybe lost ") + seq});
  }
}

void PerfettoWriter::WriteCallback(const CallbackRecord& callback) {
  TrackGroup& tracks = TracksOf(callback.process, "reader", callback.consumer);
  const std::string message = absl::StrCat(
      callback.channel, " ", NameSeqs(callback.seq, callback.count));
  if (callback.span.empty()) {
    const bool is_sure = callback.outcome == CallbackRecord::Outcome::kSkipped;
    stream_.Instant(tracks.first(), callback.dispatch_ns.value_or(0),
                    {(is_sure ? "skipped " : "maybe skipped ") + message});
    return;
  }
  PerfettoStream::Label label{message};
  if (callback.dispatch_ns) {
    label.arguments.emplace_back(
        "queue_ns", callback.span.begin_ns - *callback.dispatch_ns);
  }
  AddArguments(callback.usage, &label);
  Draw(tracks, {{callback.span.begin_ns, ""}, {callback.span.end_ns, ""}},
       label);
}

void PerfettoWriter::WriteRun(const RunRecord& run) {
  const std::vector<Step> steps = {{run.span.begin_ns, ""},
                                   {run.span.end_ns, ""}};
  PerfettoStream::Label label{std::string{run.task},
                              {{"processor", run.processor},
                               {"state", static_cast<int>(run.end_state)}}};
  if (run.wait_ns) {
    label.arguments.emplace_back("wait_ns", *run.wait_ns);
  }
  AddArguments(run.usage, &label);
  Draw(TracksOf(run.process, "task", run.task), steps, label);
  if (IsPinnedProcessor(run.processor)) {
    Draw(TracksOf(run.process, "processor", absl::StrCat(run.processor)), steps,
         {label.name});
  } else if (IsThreadProcessor(run.processor)) {
    // Perfetto stacks the tracks of one name, so spans appear nested.
    Draw(TracksOf(run.process, "thread",
                  absl::StrCat(run.processor - kFirstThreadProcessor)),
         steps, {label.name});
  }
}

std::vector<PerfettoWriter::Step> PerfettoWriter::Steps(
    const StageStamps& stamps, StageSet stages) {
  std::vector<Step> steps;
  for (const TransPerf stage : stages) {
    steps.emplace_back(stamps[stage], StageName(stage));
  }
  // NOTIFY can be stamped after the callback has begun.
  absl::c_stable_sort(
      steps, [](const Step& a, const Step& b) { return a.first < b.first; });
  return steps;
}

TrackGroup& PerfettoWriter::TracksOf(int process, absl::string_view kind,
                                     absl::string_view name) {
  ProcessTracks& tracks = processes_[process];
  const std::string title = absl::StrCat(kind, " ", name);
  return tracks.groups.try_emplace(title, &stream_, tracks.track, title)
      .first->second;
}

void PerfettoWriter::Draw(TrackGroup& tracks, const std::vector<Step>& steps,
                          PerfettoStream::Label label) {
  const int64_t begin_ns = steps.front().first;
  const int64_t end_ns = steps.back().first;
  if (end_ns <= begin_ns) {
    stream_.Instant(tracks.first(), begin_ns, label);
    return;
  }
  const std::optional<PerfettoStream::TrackId> track =
      tracks.Take(begin_ns, end_ns);
  if (!track) {
    label.arguments.emplace_back("duration_ns", end_ns - begin_ns);
    stream_.Instant(tracks.first(), begin_ns, label);
    return;
  }
  stream_.Begin(*track, begin_ns, label);
  for (size_t i = 1; steps.size() > 2 && i < steps.size(); ++i) {
    stream_.Begin(*track, steps[i - 1].first,
                  {absl::StrCat(steps[i - 1].second, " -> ", steps[i].second)});
    stream_.End(*track, steps[i].first);
  }
  stream_.End(*track, end_ns);
}

}  // namespace apollo::cyber::perf
