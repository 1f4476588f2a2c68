#include "cyber/tools/cyber_perf/explain/history.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

constexpr int64_t kLongestBriefNs = 10'000'000;

// One sum of short runs covers about this much time.
constexpr int64_t kSumNs = 5'000'000;

// Beyond this many stints, each further step of kStintsPerDoubling doubles the
// length that a stint needs to be kept.
constexpr int64_t kStintsKeptFreely = 65'536;
constexpr int64_t kStintsPerDoubling = 4096;

// These are for each process.
constexpr size_t kMaxCalls = 16'384;
constexpr size_t kMaxStops = 1024;

bool Overlap(TimeSpan a, TimeSpan b) { return !a.Within(b).empty(); }

template <typename T>
void PushBounded(T value, size_t limit, std::deque<T>* queue) {
  if (queue->size() == limit) {
    queue->pop_front();
  }
  queue->push_back(std::move(value));
}

}  // namespace

Stints OnePerThread(const Stints& stints) {
  std::set<absl::string_view> has_runs;
  for (const Stint* stint : stints) {
    if (stint->kind == Stint::kRun && stint->usage) {
      has_runs.insert(stint->task);
    }
  }
  Stints kept;
  std::map<uint32_t, size_t> last_by_thread;
  for (const Stint* stint : stints) {
    if (stint->kind == Stint::kCallback && has_runs.count(stint->task) > 0) {
      continue;
    }
    const auto [last, is_first] =
        last_by_thread.try_emplace(stint->thread(), kept.size());
    if (is_first || stint->thread() == 0 ||
        stint->span.end_ns > kept[last->second]->span.end_ns) {
      last->second = kept.size();
      kept.push_back(stint);
    } else if (const Stint*& outer = kept[last->second];
               fact::IsPoolTaskName(outer->task) && !stint->task.empty() &&
               stint->span.length_ns() >= outer->span.length_ns() / 2) {
      outer = stint;
    }
  }
  return kept;
}

History::ProcessHistory& History::Of(int process) {
  if (process >= process_count()) {
    processes_.resize(process + 1);
  }
  return processes_[process];
}

void History::UpdateShortestKept() {
  constexpr int64_t kMaxDoublings = 40;
  shortest_kept_ns_ =
      kShortestEverKeptNs << std::clamp<int64_t>(
          (stint_count_ - kStintsKeptFreely) / kStintsPerDoubling, 0,
          kMaxDoublings);
  surely_kept_ns_ = std::max(surely_kept_ns_, shortest_kept_ns_);
}

void History::Keep(const Stint& stint) {
  ProcessHistory& history = Of(stint.process);
  const bool is_brief = stint.span.length_ns() <= kLongestBriefNs;
  StintLog& log = is_brief ? history.brief_stints : history.long_stints;
  log.spans.PushBack(stint.span);
  log.stints.Extend() = stint;
  if (!is_brief) {
    history.longest_ns = std::max(history.longest_ns, stint.span.length_ns());
  }
  ++stint_count_;
  UpdateShortestKept();
}

void History::SumUp(int process, TimeSpan run) {
  std::optional<Stint>& sum = Of(process).short_runs;
  if (!sum) {
    sum = {Stint::kShortRuns, process, "", run, run.begin_ns, fact::Usage()};
  }
  sum->span.Cover(run);
  sum->usage->cpu_ns = SaturatingAdd(sum->usage->cpu_ns, run.length_ns());
  if (sum->span.length_ns() > std::max(kSumNs, shortest_kept_ns_)) {
    // A sum that is a small part of its time can have held nobody up.
    if (sum->usage->cpu_ns > sum->span.length_ns() / 100) {
      Keep(*sum);
    }
    sum.reset();
  }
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
    for (StintLog* log : {&history.brief_stints, &history.long_stints}) {
      auto& [spans, stints] = *log;
      for (; !spans.empty() && spans.front().end_ns < stamp_ns;
           spans.PopFront()) {
        stints.PopFront();
        --stint_count_;
      }
      if (spans.empty()) {
        spans.Release();
        stints.Release();
      }
    }
    history.longest_ns = 0;
    const Ring<TimeSpan>& spans = history.long_stints.spans;
    for (int64_t i = spans.begin_index(); i < spans.end_index(); ++i) {
      history.longest_ns = std::max(history.longest_ns, spans[i].length_ns());
    }
    while (!history.calls.empty() &&
           history.calls.front().request.sent_ns < stamp_ns) {
      history.calls.pop_front();
    }
  }
  UpdateShortestKept();
}

Stints History::StintsIn(int process, TimeSpan span) const {
  constexpr size_t kUsualCount = 8;
  Stints found;
  found.reserve(kUsualCount);
  const auto consider = [&](const Stint& stint) {
    if (stint.process == process && Overlap(stint.span, span)) {
      found.push_back(&stint);
    }
  };
  const auto search = [&](const StintLog& log, int64_t until_ns) {
    const Ring<TimeSpan>& spans = log.spans;
    for (int64_t i = spans.PartitionPoint(
             [&](TimeSpan other) { return other.end_ns < span.begin_ns; });
         i < spans.end_index() && spans[i].end_ns <= until_ns; ++i) {
      if (Overlap(spans[i], span)) {
        found.push_back(&log.stints[i]);
      }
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
  const auto is_earlier = [](const Stint* a, const Stint* b) {
    return std::pair(a->span.begin_ns, -a->span.end_ns) <
           std::pair(b->span.begin_ns, -b->span.end_ns);
  };
  // A stable sort allocates, however few they are.
  if (!absl::c_is_sorted(found, is_earlier)) {
    absl::c_stable_sort(found, is_earlier);
  }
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
