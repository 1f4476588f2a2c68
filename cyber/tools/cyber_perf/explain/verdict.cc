#include "cyber/tools/cyber_perf/explain/verdict.h"

#include <algorithm>
#include <tuple>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

// The kernel's time slices delay any thread by a few milliseconds now and then.
constexpr int64_t kLeastNotableNs = 5'000'000;
constexpr int64_t kAlwaysNotableNs = 10'000'000;

// A shorter delay is a cause if it is this many times the usual total.
constexpr int64_t kSpikeFactor = 10;

// Time of these kinds is lost to other work, however usual it is.
bool IsContention(StepKind kind) {
  return kind == StepKind::kPreempted || kind == StepKind::kProcessor ||
         kind == StepKind::kQueue || kind == StepKind::kOverrun ||
         kind == StepKind::kWorker || kind == StepKind::kStopped;
}

// A message may wait for anything up to a whole period, by chance alone.
bool IsOrdinaryWaitForTick(const TracedStep& step) {
  const int64_t period_ns = step.evidence.period_ns;
  return step.key.kind == StepKind::kNextTick &&
         (period_ns == 0 || step.length_ns / 2 <= period_ns);
}

std::optional<Verdict> JudgeStep(const TracedStep& step, size_t index,
                                 int64_t total_ns, int64_t usual_ns) {
  if (IsOrdinaryWaitForTick(step)) {
    return std::nullopt;
  }
  const Evidence& evidence = step.evidence;
  const int64_t notable_ns =
      std::clamp(usual_ns / 2, kLeastNotableNs, kAlwaysNotableNs);
  const int64_t excess_ns =
      step.length_ns - std::max<int64_t>(step.usual_ns, 0);
  const bool is_unusual = step.length_ns / 2 >= step.usual_ns;
  const bool overruns = evidence.overrun_call_ns > 0 &&
                        step.length_ns >= evidence.overrun_call_ns / 3;
  const bool is_own_work = step.key.kind == StepKind::kComputing ||
                           step.key.kind == StepKind::kRunning;
  const StepKind kind =
      overruns && is_own_work ? StepKind::kOverrun : step.key.kind;

  if (is_unusual && excess_ns >= notable_ns) {
    return Verdict{index, kind, excess_ns, /*is_usual=*/false,
                   /*is_notable=*/true};
  }
  if (IsContention(kind) && !overruns && step.length_ns >= notable_ns &&
      step.length_ns >= total_ns / 3) {
    return Verdict{index, kind, step.length_ns, !is_unusual,
                   /*is_notable=*/true};
  }
  if (overruns && total_ns >= kShortestWithCauseNs) {
    return Verdict{index, kind, step.length_ns, !is_unusual,
                   /*is_notable=*/!is_unusual};
  }
  if (excess_ns >= kShortestWithCauseNs &&
      excess_ns / kSpikeFactor >= usual_ns) {
    return Verdict{index, kind, excess_ns, /*is_usual=*/false,
                   /*is_notable=*/false};
  }
  return std::nullopt;
}

// A backlog that builds up because its calls are preempted has that for its
// cause. A long one does only if that takes much of the usual call.
std::optional<Verdict> PreemptionBehind(const Verdict& backlog,
                                        const std::vector<TracedStep>& steps,
                                        int64_t usual_ns) {
  const TracedStep& queue = steps[backlog.step];
  const TracedStep* const ahead = queue.evidence.ahead.get();
  const auto own = absl::c_find_if(steps, [&](const TracedStep& step) {
    return step.key == TracedStep::Key{queue.key.hop, queue.key.phase,
                                       StepKind::kPreempted};
  });
  if (ahead == nullptr || ahead->key.kind != StepKind::kPreempted ||
      own == steps.end()) {
    return std::nullopt;
  }
  const int64_t call_ns = queue.length_ns / queue.evidence.calls_ahead;
  std::optional<Verdict> verdict =
      JudgeStep(*own, own - steps.begin(), own->length_ns, usual_ns);
  if (!verdict || !verdict->is_notable ||
      (queue.evidence.calls_ahead > 2 && own->usual_ns < call_ns / 3)) {
    return std::nullopt;
  }
  verdict->backlog_ns = queue.length_ns;
  verdict->cost_ns += backlog.cost_ns;
  return verdict;
}

}  // namespace

std::optional<Verdict> FindCause(const std::vector<TracedStep>& steps,
                                 int64_t usual_ns) {
  int64_t total_ns = 0;
  for (const TracedStep& step : steps) {
    total_ns += step.length_ns;
  }
  std::optional<Verdict> best;
  for (size_t i = 0; i < steps.size(); ++i) {
    const std::optional<Verdict> verdict =
        JudgeStep(steps[i], i, total_ns, usual_ns);
    if (verdict && (!best || std::tie(verdict->is_notable, verdict->cost_ns) >
                                 std::tie(best->is_notable, best->cost_ns))) {
      best = verdict;
    }
  }
  return best && best->kind == StepKind::kQueue
             ? PreemptionBehind(*best, steps, usual_ns).value_or(*best)
             : best;
}

}  // namespace apollo::cyber::perf
