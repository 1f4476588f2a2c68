#include "cyber/tools/cyber_perf/explain/layout.h"

#include <algorithm>
#include <memory>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/explain/holders.h"
#include "cyber/tools/cyber_perf/explain/partition.h"

namespace apollo::cyber::perf {

namespace {

using Spans = std::vector<TimeSpan>;

// A shorter step is never a cause, and so needs no evidence.
constexpr int64_t kShortestWithEvidenceNs = 500'000;

// A run, its callback and their work have stamps of their own. Those for one
// beginning lie within this time.
constexpr int64_t kSameBeginningNs = 50'000;

template <typename Predicate>
Stints Those(const Stints& stints, Predicate predicate) {
  Stints chosen;
  absl::c_copy_if(stints, std::back_inserter(chosen),
                  [&](const Stint* stint) { return predicate(*stint); });
  return chosen;
}

Spans SpansOf(const Stints& stints) {
  Spans spans;
  for (const Stint* stint : stints) {
    spans.push_back(stint->span);
  }
  return spans;
}

bool IsOverrun(const Stint& stint) {
  return stint.period_ns > 0 && stint.span.length_ns() > stint.period_ns;
}

// Builds the steps of one way. The functions that add steps divide exactly the
// time that they are given.
class Layout {
 public:
  Layout(const History& history, const Coverage& coverage, Depth depth,
         int levels_ahead)
      : history_(history),
        coverage_(coverage),
        holders_(history, coverage),
        depth_(depth),
        levels_ahead_(levels_ahead) {}

  std::vector<TracedStep> TakeSteps() {
    absl::c_sort(steps_,
                 [](const auto& a, const auto& b) { return a.key < b.key; });
    return std::move(steps_);
  }

  void operator()(const ChainWay& way) {
    int64_t reached_ns = way.legs.front().send.sent_ns;
    for (size_t i = 0; i < way.legs.size(); ++i) {
      const fact::Journey::Leg& leg = way.legs[i];
      at_ = {static_cast<uint16_t>(i), leg.send.process, leg.maker.task,
             (*way.channels)[i]};
      if (i > 0) {
        AddStage(way.legs[i - 1].send.id.channel, reached_ns, leg);
      }
      reached_ns = leg.dispatch_ns.value_or(leg.send.sent_ns);
      AddTransport(leg.send, leg.process, reached_ns);
    }
  }

  void operator()(const ChannelWay& way) {
    at_.channel = way.channel;
    if (Evidence* evidence =
            AddTransport(way.send, way.process, way.arrived_ns)) {
      evidence->stages = way.slowest_stages;
    }
    if (way.end_ns == way.arrived_ns) {
      return;
    }
    for (const Stint* stint :
         history_.StintsIn(way.process, {way.end_ns, way.end_ns})) {
      if (stint->kind == Stint::kCallback &&
          stint->channel == way.send.id.channel &&
          stint->message.seq == way.send.seq) {
        at_.task = stint->task;
      }
    }
    at_.phase = Phase::kReader;
    AddWait({way.arrived_ns, way.end_ns}, StartAt(way.end_ns));
  }

  void operator()(const Stint& stint) {
    at_ = {0, stint.process, stint.task};
    Start start = StartAt(stint.span.begin_ns);
    (stint.kind == Stint::kRun ? start.run : start.callback) = &stint;
    AddWait({stint.due_ns, stint.span.begin_ns}, start);
    AddWork(stint.span, stint.span, stint.usage, start.run);
  }

 private:
  // Where the steps that are added next take place.
  struct Place {
    uint16_t hop = 0;
    int process = 0;
    absl::string_view task = {};
    absl::string_view channel = {};
    Phase phase = Phase::kTask;
  };

  // The run and the callback in which some work began. Either may be null.
  struct Start {
    const Stint* run = nullptr;
    const Stint* callback = nullptr;
  };

  // Returns the step's evidence to fill in, or null if it needs none. That is
  // valid until the next step is added.
  Evidence* Add(StepKind kind, TimeSpan window, int64_t length_ns) {
    if (length_ns == 0) {
      return nullptr;
    }
    const TracedStep::Key key = {at_.hop, at_.phase, kind};
    auto step = absl::c_find_if(steps_, [&](const TracedStep& other) {
      return other.key == key && other.process == at_.process;
    });
    if (step == steps_.end()) {
      step = steps_.insert(
          step, {key, at_.process, at_.task, at_.channel, window, 0});
    }
    // Of several stretches of one kind, the longest gives the evidence.
    const bool is_longest = length_ns > step->length_ns;
    step->window.Cover(window);
    step->length_ns += length_ns;
    return depth_ == Depth::kWithEvidence && is_longest &&
                   length_ns >= kShortestWithEvidenceNs
               ? &step->evidence
               : nullptr;
  }

  void AddStops(TimeSpan span, Partition* time) {
    Add(StepKind::kStopped, span,
        time->Take(history_.StopsIn(at_.process, span)));
  }

  Stints OwnStints(TimeSpan span) const {
    return Those(history_.StintsIn(at_.process, span), [&](const Stint& stint) {
      return stint.task == at_.task && stint.kind <= Stint::kCallback;
    });
  }

  Start StartAt(int64_t begin_ns) const {
    Start start;
    for (const Stint* stint :
         OwnStints({begin_ns, begin_ns + kSameBeginningNs})) {
      if (stint->kind == Stint::kRun && start.run == nullptr) {
        start.run = stint;
      } else if (stint->kind == Stint::kCallback && start.callback == nullptr &&
                 stint->span.begin_ns >= begin_ns - kSameBeginningNs) {
        start.callback = stint;
      }
    }
    return start;
  }

  Evidence* AddTransport(const fact::Send& send, int process, int64_t end_ns) {
    const TimeSpan span = {send.sent_ns, end_ns};
    at_ = {at_.hop, process, "", at_.channel, Phase::kTransport};
    Partition time(span);
    if (!span.empty()) {
      // Within one process, the second call finds its stops taken already.
      AddStops(span, &time);
      at_.process = send.process;
      AddStops(span, &time);
      at_.process = process;
    }
    return Add(StepKind::kTransport, span, time.TakeRest());
  }

  // Adds the time from an input's dispatch to the send of its output.
  void AddStage(ChannelId input, int64_t reached_ns,
                const fact::Journey::Leg& leg) {
    const int64_t sent_ns = leg.send.sent_ns;
    const std::optional<int64_t> begin_ns =
        leg.work_begin_ns ? leg.work_begin_ns : leg.maker.run_begin_ns;
    if (!begin_ns || sent_ns < reached_ns) {
      Partition time({reached_ns, sent_ns});
      if (reached_ns < sent_ns) {
        AddStops({reached_ns, sent_ns}, &time);
      }
      Add(StepKind::kUndivided, {reached_ns, sent_ns}, time.TakeRest());
      return;
    }
    const Start start = StartAt(*begin_ns);
    // Work may take up an input that came after it began.
    const int64_t taken_ns = std::clamp(*begin_ns, reached_ns, sent_ns);
    const int64_t due_ns =
        IsWokenBy(input, leg.maker, start)
            ? reached_ns
            : std::clamp(DueTime(start, taken_ns), reached_ns, taken_ns);
    AddWaitForTick({reached_ns, due_ns}, start);
    AddWait({due_ns, taken_ns}, start);

    const TimeSpan work = {taken_ns, sent_ns};
    const std::optional<fact::WorkUsage>& usage = leg.maker.usage;
    if (!usage || !usage->handover) {
      return AddWork({*begin_ns, sent_ns}, work,
                     usage ? std::optional(usage->last) : std::nullopt,
                     start.run);
    }
    const TimeSpan wait = usage->handover->wait;
    AddWork({*begin_ns, wait.begin_ns}, work, usage->handover->earlier,
            start.run);
    const Stint job = {Stint::kJob,   at_.process,
                       at_.task,      {wait.end_ns, sent_ns},
                       wait.begin_ns, usage->last};
    AddWaitForWorker(wait.Within(work), *begin_ns, job);
    at_.phase = Phase::kWorker;
    AddWork(job.span, work, job.usage, nullptr);
  }

  bool IsWokenBy(ChannelId input, const fact::Journey::Maker& maker,
                 const Start& start) const {
    if (start.callback != nullptr) {
      return start.callback->channel == input;
    }
    return maker.is_driven || maker.task.empty() ||
           history_.Reads(maker.task, input);
  }

  static int64_t DueTime(const Start& start, int64_t begin_ns) {
    return start.callback != nullptr ? start.callback->due_ns
           : start.run != nullptr    ? start.run->due_ns
                                     : begin_ns;
  }

  // Adds the time until a timer, or a message on another channel, calls for the
  // task that uses this message.
  void AddWaitForTick(TimeSpan wait, const Start& start) {
    if (wait.length_ns() <= 0) {
      return;
    }
    Partition time(wait);
    AddStops(wait, &time);
    const Stints calls = OwnStints(wait);
    AddWaitBehind(StepKind::kOverrun, Those(calls, IsOverrun), wait, &time);
    Evidence* const evidence = Add(StepKind::kNextTick, wait, time.TakeRest());
    // If the task had calls meanwhile, a later stage passed over their outputs.
    if (evidence != nullptr && absl::c_none_of(calls, [&](const Stint* call) {
          return call->span.begin_ns > wait.begin_ns &&
                 call->span.end_ns < wait.end_ns;
        })) {
      evidence->period_ns = start.run != nullptr && start.run->period_ns > 0
                                ? start.run->period_ns
                                : UsualIntervalAround(wait);
    }
  }

  // Returns the median time between the task's calls, or 0 if too few show.
  int64_t UsualIntervalAround(TimeSpan wait) const {
    constexpr int64_t kMarginNs = 2'000'000'000;
    Stints calls =
        OwnStints({wait.begin_ns - kMarginNs, wait.end_ns + kMarginNs});
    const auto is_callback = [](const Stint& stint) {
      return stint.kind == Stint::kCallback;
    };
    if (Stints callbacks = Those(calls, is_callback); !callbacks.empty()) {
      calls = std::move(callbacks);
    }
    std::vector<int64_t> intervals_ns;
    for (size_t i = 1; i < calls.size(); ++i) {
      // A reader's task runs once more after each call, to find no message.
      if (const int64_t interval_ns = calls[i]->due_ns - calls[i - 1]->due_ns;
          calls[i]->due_ns - calls[i - 1]->span.end_ns > kSameBeginningNs) {
        intervals_ns.push_back(interval_ns);
      }
    }
    absl::c_sort(intervals_ns);
    return intervals_ns.size() < 3 ? 0 : intervals_ns[intervals_ns.size() / 2];
  }

  // Adds the time from when a task was due until its work began.
  void AddWait(TimeSpan wait, const Start& start) {
    if (wait.length_ns() <= 0) {
      Add(StepKind::kQueue, wait, wait.length_ns());
      return;
    }
    Partition time(wait);
    AddStops(wait, &time);
    if (!coverage_.IsWhole(at_.process, wait) || !history_.Remembers(wait)) {
      if (Evidence* evidence =
              Add(StepKind::kUndivided, wait, time.TakeRest())) {
        evidence->is_unseen_wait = true;
      }
      return;
    }
    const bool is_timer = start.run != nullptr && start.run->is_timer_or_span();
    AddWaitBehind(is_timer ? StepKind::kOverrun : StepKind::kQueue,
                  Those(OwnStints(wait),
                        [&](const Stint& stint) {
                          return stint.span.end_ns <= wait.end_ns &&
                                 stint.span.begin_ns < wait.end_ns;
                        }),
                  wait, &time);
    const Stint* const next = start.run != nullptr ? start.run : start.callback;
    if (next == nullptr) {
      Add(StepKind::kQueue, wait, time.TakeRest());
      return;
    }
    const int64_t rest_ns = time.TakeRest();
    const int64_t ready_ns = AddWaitForCpu(wait, *next, rest_ns);
    // Without runs, nothing shows that a processor was what it lacked.
    const StepKind kind =
        start.run != nullptr ? StepKind::kProcessor : StepKind::kQueue;
    if (Evidence* evidence = Add(kind, wait, rest_ns - ready_ns);
        evidence != nullptr && start.run != nullptr) {
      AddProcessorEvidence(*next, wait, rest_ns - ready_ns, evidence);
    }
  }

  void AddProcessorEvidence(const Stint& next, TimeSpan wait, int64_t length_ns,
                            Evidence* evidence) const {
    evidence->holders = holders_.OfProcessor(next, wait, length_ns);
    evidence->processor =
        IsPinnedProcessor(next.processor) ? next.processor : -1;
  }

  // Adds the part of a wait for which the thread of `next` was ready, and had
  // no CPU. Returns its length, which is at most `limit_ns`.
  int64_t AddWaitForCpu(TimeSpan wait, const Stint& next, int64_t limit_ns) {
    if (!next.usage) {
      return 0;
    }
    const int64_t ready_ns = std::min(next.usage->ready_ns, limit_ns);
    fact::Usage at_start = *next.usage;
    at_start.last_cpu = at_start.first_cpu;
    at_start.blocked_ns = 0;
    AddPreemption({wait.end_ns - ready_ns, wait.end_ns}, at_start, ready_ns);
    return ready_ns;
  }

  Evidence* AddPreemption(TimeSpan window, const fact::Usage& usage,
                          int64_t length_ns) {
    Evidence* const evidence = Add(StepKind::kPreempted, window, length_ns);
    if (evidence != nullptr) {
      evidence->holders = holders_.OfCpu(at_.process, usage, window, length_ns);
      evidence->cpu = usage.first_cpu == usage.last_cpu ? usage.last_cpu : -1;
    }
    return evidence;
  }

  // Adds the part of a wait in which `ahead` were being worked on.
  void AddWaitBehind(StepKind kind, const Stints& ahead, TimeSpan wait,
                     Partition* time) {
    Evidence* const evidence = Add(kind, wait, time->Take(SpansOf(ahead)));
    if (evidence == nullptr) {
      return;
    }
    // A callback and its run are one call, and a run that finds no message is
    // none.
    Stints calls =
        Those(ahead, [](const Stint& s) { return s.kind == Stint::kCallback; });
    if (calls.empty()) {
      calls = Those(ahead, [](const Stint& s) {
        return s.span.length_ns() >= kSameBeginningNs;
      });
    }
    evidence->calls_ahead = static_cast<int64_t>(calls.size());
    if (!calls.empty()) {
      const Stint& longest =
          **absl::c_max_element(calls, [&](auto* a, auto* b) {
            return a->span.Within(wait).length_ns() <
                   b->span.Within(wait).length_ns();
          });
      evidence->period_ns = longest.period_ns;
      evidence->ahead = LongestStepOf(longest, longest.span.begin_ns);
    }
  }

  // Lays out another stint from `due_ns` on. Returns null if that would lead
  // too far from the message at hand.
  std::shared_ptr<const TracedStep> LongestStepOf(Stint stint,
                                                  int64_t due_ns) const {
    if (levels_ahead_ == 0) {
      return nullptr;
    }
    stint.due_ns = due_ns;
    Layout layout(history_, coverage_, depth_, levels_ahead_ - 1);
    layout(stint);
    const auto longest = absl::c_max_element(
        layout.steps_,
        [](const auto& a, const auto& b) { return a.length_ns < b.length_ns; });
    if (longest == layout.steps_.end()) {
      return nullptr;
    }
    return std::make_shared<TracedStep>(*longest);
  }

  // Adds the time from the handover of some work, which had begun at
  // `begin_ns`, until another thread took it up as `job`.
  void AddWaitForWorker(TimeSpan wait, int64_t begin_ns, const Stint& job) {
    if (wait.empty()) {
      return;
    }
    Partition time(wait);
    AddStops(wait, &time);
    // The callback of an asynchronous request is handed to its response.
    AddServiceCalls({begin_ns, wait.end_ns + kSameBeginningNs}, wait,
                    /*thread=*/0, &time);
    int64_t rest_ns = time.TakeRest();
    at_.phase = Phase::kWorker;
    rest_ns -= AddWaitForCpu(wait, job, rest_ns);
    at_.phase = Phase::kTask;
    Evidence* const evidence = Add(StepKind::kWorker, wait, rest_ns);
    if (evidence != nullptr) {
      AddProcessorEvidence(job, wait, rest_ns, evidence);
    }
  }

  // Adds the part of `window` in which the work waited for a call that it made,
  // and had answered, within `work`. `thread` is 0 if unknown.
  void AddServiceCalls(TimeSpan work, TimeSpan window, uint32_t thread,
                       Partition* time) {
    Spans waits;
    const fact::ServiceCall* longest = nullptr;
    int64_t longest_ns = -1;
    for (const fact::ServiceCall* call :
         history_.CallsIn(at_.process, window)) {
      const bool is_ours = call->task.empty() && call->thread == 0
                               ? IsOnlyTaskAt(call->request.sent_ns)
                               : call->task == at_.task ||
                                     (thread != 0 && call->thread == thread);
      // A caller that gives up goes on before the response comes, if it does.
      const TimeSpan wait = {call->request.sent_ns,
                             call->answered_ns.value_or(work.end_ns)};
      if (is_ours && work.Contains(wait.begin_ns) &&
          work.Contains(wait.end_ns)) {
        waits.push_back(wait);
        if (wait.length_ns() > longest_ns) {
          longest = call;
          longest_ns = wait.length_ns();
        }
      }
    }
    if (Evidence* evidence =
            Add(StepKind::kService, window, time->Take(waits))) {
      evidence->service = longest->service;
      if (const Stint* handler = HandlerOf(*longest)) {
        evidence->ahead = LongestStepOf(*handler, handler->due_ns);
      }
    }
  }

  // The text format does not say whose request it is, so it must be the only
  // one who could have made it.
  bool IsOnlyTaskAt(int64_t stamp_ns) const {
    return absl::c_all_of(history_.StintsIn(at_.process, {stamp_ns, stamp_ns}),
                          [&](const Stint* stint) {
                            return stint->task == at_.task ||
                                   stint->is_timer_or_span();
                          });
  }

  const Stint* HandlerOf(const fact::ServiceCall& call) const {
    const fact::Send& request = call.request;
    for (int process = 0; process < history_.process_count(); ++process) {
      for (const Stint* stint : history_.StintsIn(
               process,
               {request.sent_ns, call.answered_ns.value_or(kMaxStampNs)})) {
        if (stint->kind == Stint::kCallback &&
            stint->channel == request.id.channel &&
            stint->message.seq == request.seq &&
            MayBeOneWriter(stint->message.writer, request.writer)) {
          return stint;
        }
      }
    }
    return nullptr;
  }

  // Adds the part of a stretch of work that lies within `counted`. `usage` is
  // that of the whole stretch, and `run` may be null.
  void AddWork(TimeSpan stretch, TimeSpan counted,
               const std::optional<fact::Usage>& usage, const Stint* run) {
    const TimeSpan work = stretch.Within(counted);
    if (work.length_ns() <= 0) {
      return;
    }
    const size_t first_step = steps_.size();
    int64_t rest_ns = work.length_ns();
    if (usage) {
      const auto part_of = [&](int64_t whole_ns) {
        const int64_t part_ns = std::min(
            rest_ns, Prorated(whole_ns, work.length_ns(), stretch.length_ns()));
        rest_ns -= part_ns;
        return part_ns;
      };
      const int64_t cpu_ns = part_of(usage->cpu_ns);
      NameSpan(work, *usage, &fact::Usage::cpu_ns,
               Add(StepKind::kComputing, work, cpu_ns));
      NameSpan(work, *usage, &fact::Usage::preempted_ns,
               AddPreemption(work, *usage, part_of(usage->preempted_ns)));
    }
    Partition time(work, rest_ns);
    AddStops(work, &time);
    AddServiceCalls(stretch, work, usage ? usage->thread : 0, &time);
    AddTimeBetweenRuns(work, &time);
    if (usage) {
      AddBlock(work, *usage, time.TakeRest());
    } else {
      Add(StepKind::kRunning, work, time.TakeRest());
    }
    for (size_t i = first_step;
         run != nullptr && IsOverrun(*run) && i < steps_.size(); ++i) {
      steps_[i].evidence.period_ns = run->period_ns;
      steps_[i].evidence.overrun_call_ns = run->span.length_ns();
    }
  }

  // A coroutine may give up its processor in the middle of its work.
  void AddTimeBetweenRuns(TimeSpan work, Partition* time) {
    if (at_.phase == Phase::kWorker) {
      return;
    }
    const Stints runs = Those(OwnStints(work), [](const Stint& stint) {
      return stint.kind == Stint::kRun && !stint.is_timer_or_span();
    });
    Spans suspensions;
    Spans yields;
    for (size_t i = 1; i < runs.size(); ++i) {
      (runs[i - 1]->end_state == TaskState::READY ? yields : suspensions)
          .push_back({runs[i - 1]->span.end_ns, runs[i]->span.begin_ns});
    }
    Add(StepKind::kSuspended, work, time->Take(suspensions));
    const int64_t yielded_ns = time->Take(yields);
    if (Evidence* evidence = Add(StepKind::kProcessor, work, yielded_ns)) {
      AddProcessorEvidence(*runs.back(), work, yielded_ns, evidence);
    }
  }

  void AddBlock(TimeSpan work, const fact::Usage& usage, int64_t length_ns) {
    Evidence* const evidence =
        Add(usage.is_undivided ? StepKind::kOffCpu : StepKind::kBlocked, work,
            length_ns);
    if (evidence == nullptr) {
      return;
    }
    // What it was seen to wait for may have been a service, or a stop.
    if (length_ns >= usage.blocked_ns / 2) {
      evidence->blocked_on = usage.blocked_on;
    }
    evidence->major_faults = usage.major_faults;
    if (evidence->blocked_on == event::BlockedOn::LOCK) {
      evidence->holders = holders_.OfLock(at_.process, usage, work, length_ns);
    }
    NameSpan(work, usage, &fact::Usage::blocked_ns, evidence);
  }

  // Finds the innermost span of the work that has most of one part of its time.
  void NameSpan(TimeSpan work, const fact::Usage& usage,
                int64_t fact::Usage::*part, Evidence* evidence) const {
    if (evidence == nullptr) {
      return;
    }
    for (const Stint* stint : history_.StintsIn(at_.process, work)) {
      if (stint->is_timer_or_span() && stint->task != at_.task &&
          stint->usage && stint->thread() == usage.thread &&
          work.Contains(stint->span.begin_ns) &&
          work.Contains(stint->span.end_ns) &&
          (*stint->usage).*part > usage.*part / 2) {
        evidence->span = stint->task;
      }
    }
  }

  const History& history_;
  const Coverage& coverage_;
  const HolderFinder holders_;
  const Depth depth_;
  // How often a wait may still be followed into what it waited for.
  const int levels_ahead_;
  Place at_;
  std::vector<TracedStep> steps_;
};

}  // namespace

ChannelWay::ChannelWay(absl::string_view name, const fact::Delivery& delivery)
    : channel(name),
      send(delivery.send),
      process(delivery.receipt.id.reader.process),
      end_ns(send.sent_ns + delivery.latency_ns()) {
  const StageStamps& stamps = delivery.stamps;
  const StageSet transport = stamps.stages().Before(TransPerf::FETCH);
  const bool has_queue = stamps.stages().last() >= TransPerf::FETCH &&
                         transport.last() >= kFirstReaderStage;
  arrived_ns = has_queue ? delivery.receipt.dispatch_ns : end_ns;
  TransPerf from = transport.first();
  for (const TransPerf to : transport.After(from)) {
    const int64_t between_ns = stamps[to] - stamps[from];
    const int64_t whole_ns = arrived_ns - send.sent_ns;
    if (between_ns > whole_ns / 2 && between_ns < whole_ns) {
      slowest_stages = {from, to};
    }
    from = to;
  }
}

std::vector<TracedStep> LayOut(const Way& way, const History& history,
                               const Coverage& coverage, Depth depth) {
  Layout layout(history, coverage, depth, /*levels_ahead=*/1);
  std::visit(layout, way);
  return layout.TakeSteps();
}

}  // namespace apollo::cyber::perf
