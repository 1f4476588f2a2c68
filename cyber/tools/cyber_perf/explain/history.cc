#include "cyber/tools/cyber_perf/explain/history.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

constexpr int64_t kLongestBriefNs = 10'000'000;

// Beyond this many stints, each further step of kStintsPerDoubling doubles the
// length that a stint needs to be kept.
constexpr int64_t kStintsKeptFreely = 65'536;
constexpr int64_t kStintsPerDoubling = 4096;
constexpr int64_t kFirstThresholdNs = 16'000;

// These are for each process.
constexpr size_t kMaxCalls = 16'384;
constexpr size_t kMaxStops = 1024;

bool Overlap(TimeSpan a, TimeSpan b) { return !a.Within(b).empty(); }

int64_t ShortestKeptNs(int64_t stint_count) {
  constexpr int64_t kMaxDoublings = 40;
  const int64_t excess = stint_count - kStintsKeptFreely;
  return excess < 0 ? 0
                    : kFirstThresholdNs << std::min(excess / kStintsPerDoubling,
                                                    kMaxDoublings);
}

template <typename T>
void PushBounded(T value, size_t limit, std::deque<T>* queue) {
  if (queue->size() == limit) {
    queue->pop_front();
  }
  queue->push_back(std::move(value));
}

}  // namespace

History::ProcessHistory& History::Of(int process) {
  if (process >= process_count()) {
    processes_.resize(process + 1);
  }
  return processes_[process];
}

void History::Add(const Stint& stint) {
  if (stint.span.end_ns - stint.due_ns >= shortest_kept_ns_) {
    Keep(stint);
  } else if (stint.kind == Stint::kRun) {
    SumUp(stint);
  }
}

void History::Keep(const Stint& stint) {
  ProcessHistory& history = Of(stint.process);
  if (stint.span.length_ns() <= kLongestBriefNs) {
    history.brief_stints.push_back(stint);
  } else {
    history.long_stints.push_back(stint);
    history.longest_ns = std::max(history.longest_ns, stint.span.length_ns());
  }
  shortest_kept_ns_ = ShortestKeptNs(++stint_count_);
}

void History::SumUp(const Stint& run) {
  std::optional<Stint>& sum = Of(run.process).short_runs;
  if (sum && run.span.end_ns - sum->span.begin_ns >
                 std::max(kLongestBriefNs, shortest_kept_ns_)) {
    // It ends now, so that the stints stay in the order of their ends.
    sum->span.end_ns = run.span.end_ns;
    Keep(*std::exchange(sum, std::nullopt));
  }
  if (!sum) {
    sum = {Stint::kShortRuns, run.process,       "",
           run.span,          run.span.begin_ns, fact::Usage()};
  }
  sum->span.Cover(run.span);
  sum->usage->cpu_ns = SaturatingAdd(sum->usage->cpu_ns, run.span.length_ns());
}

void History::Add(const fact::ServiceCall& call) {
  PushBounded(call, kMaxCalls, &Of(call.request.process).calls);
}

void History::Add(const fact::ProcessStop& stop) {
  PushBounded({stop.earliest_ns, stop.span.end_ns}, kMaxStops,
              &Of(stop.process).stops);
}

void History::ForgetBefore(int64_t stamp_ns) {
  forgotten_ns_ = std::max(forgotten_ns_, stamp_ns);
  for (ProcessHistory& history : processes_) {
    for (auto* stints : {&history.brief_stints, &history.long_stints}) {
      for (; !stints->empty() && stints->front().span.end_ns < stamp_ns;
           stints->pop_front()) {
        --stint_count_;
      }
    }
    history.longest_ns = 0;
    for (const Stint& stint : history.long_stints) {
      history.longest_ns = std::max(history.longest_ns, stint.span.length_ns());
    }
    while (!history.calls.empty() &&
           history.calls.front().request.sent_ns < stamp_ns) {
      history.calls.pop_front();
    }
  }
  shortest_kept_ns_ = ShortestKeptNs(stint_count_);
}

std::vector<const Stint*> History::StintsIn(int process, TimeSpan span) const {
  std::vector<const Stint*> found;
  const auto consider = [&](const Stint& stint) {
    if (stint.process == process && Overlap(stint.span, span)) {
      found.push_back(&stint);
    }
  };
  const auto search = [&](const std::deque<Stint>& stints, int64_t until_ns) {
    for (auto stint = absl::c_partition_point(
             stints,
             [&](const Stint& s) { return s.span.end_ns < span.begin_ns; });
         stint != stints.end() && stint->span.end_ns <= until_ns; ++stint) {
      consider(*stint);
    }
  };
  if (process < process_count()) {
    const ProcessHistory& history = processes_[process];
    search(history.brief_stints, span.end_ns + kLongestBriefNs);
    search(history.long_stints, span.end_ns + history.longest_ns);
    if (history.short_runs) {
      consider(*history.short_runs);
    }
  }
  absl::c_for_each(open_runs_, consider);
  absl::c_stable_sort(found, [](const Stint* a, const Stint* b) {
    return std::pair(a->span.begin_ns, -a->span.end_ns) <
           std::pair(b->span.begin_ns, -b->span.end_ns);
  });
  return found;
}

std::vector<const fact::ServiceCall*> History::CallsIn(int process,
                                                       TimeSpan span) const {
  std::vector<const fact::ServiceCall*> found;
  if (process < process_count()) {
    for (const fact::ServiceCall& call : processes_[process].calls) {
      if (Overlap(
              {call.request.sent_ns, call.answered_ns.value_or(kMaxStampNs)},
              span)) {
        found.push_back(&call);
      }
    }
  }
  return found;
}

std::vector<TimeSpan> History::StopsIn(int process, TimeSpan span) const {
  std::vector<TimeSpan> found;
  if (process < process_count()) {
    absl::c_copy_if(processes_[process].stops, std::back_inserter(found),
                    [&](TimeSpan stop) { return Overlap(stop, span); });
  }
  return found;
}

}  // namespace apollo::cyber::perf
