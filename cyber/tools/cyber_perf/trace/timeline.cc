#include "cyber/tools/cyber_perf/trace/timeline.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

namespace {

// How closely two recorders agree on the time and on the size of one step.
constexpr int64_t kSameMomentNs = 1'000'000'000;
constexpr int64_t kSameSizeNs = 1'000'000;

struct HostStep {
  std::string host;
  int64_t before_ns;
  int64_t step_ns;
  std::set<int> witnesses;
};

// Joins `step` to the host's, and gives it that one's size.
void Witness(int process, const std::string& host, Meta::Step* step,
             std::vector<HostStep>* steps) {
  for (HostStep& known : *steps) {
    if (std::abs(known.before_ns - step->before_ns) < kSameMomentNs &&
        std::abs(known.step_ns - step->step_ns) < kSameSizeNs &&
        known.host == host && known.witnesses.insert(process).second) {
      step->step_ns = known.step_ns;
      return;
    }
  }
  steps->push_back({host, step->before_ns, step->step_ns, {process}});
}

bool EndedBefore(const TraceProcess& process, const HostStep& step) {
  const TraceFile& last = process.parts.back();
  // Just before a step back, stamps could as well be from just after it.
  return last.meta && last.meta->host == step.host &&
         last.last_ns <= step.before_ns &&
         process.parts.front().opening_ns < step.before_ns + step.step_ns;
}

}  // namespace

std::vector<TimelineStep> AlignClocks(Catalog* catalog) {
  auto& processes = catalog->processes();
  const int count = static_cast<int>(processes.size());
  std::vector<HostStep> host_steps;
  for (int index = 0; index < count; ++index) {
    for (TraceFile& part : processes[index].parts) {
      for (size_t i = 0; part.meta && i < part.meta->steps.size(); ++i) {
        Witness(index, part.meta->host, &part.meta->steps[i], &host_steps);
      }
    }
  }

  std::vector<TimelineStep> steps;
  for (int index = 0; index < count; ++index) {
    TraceProcess& process = processes[index];
    int64_t shift_ns = 0;
    std::multiset<std::pair<int64_t, int64_t>> first_to_note;
    for (const HostStep& step : host_steps) {
      if (*step.witnesses.begin() == index) {
        first_to_note.emplace(step.before_ns, step.step_ns);
      } else if (step.witnesses.count(index) == 0 &&
                 EndedBefore(process, step)) {
        shift_ns = AddShifts(shift_ns, step.step_ns);
      }
    }
    for (auto part = process.parts.rbegin(); part != process.parts.rend();
         ++part) {
      for (size_t i = part->meta ? part->meta->steps.size() : 0; i-- > 0;) {
        const Meta::Step& step = part->meta->steps[i];
        shift_ns = AddShifts(shift_ns, step.step_ns);
        if (first_to_note.count({step.before_ns, step.step_ns}) != 0) {
          steps.push_back(
              {Shifted(step.before_ns, shift_ns), step.step_ns, index});
        }
      }
      part->shift_ns = shift_ns;
    }
  }
  std::sort(steps.begin(), steps.end(),
            [](const auto& a, const auto& b) { return a.at_ns < b.at_ns; });
  return steps;
}

TimeSpan SpanOnTimeline(const TraceFile& file) {
  const int64_t begin_ns =
      Shifted(std::min(file.opening_ns, file.first_event_ns), file.shift_ns);
  return {begin_ns,
          std::max(begin_ns, StampOnTimeline(file, file.last_ns).end_ns)};
}

TimeSpan StampOnTimeline(const TraceFile& file, int64_t stamp_ns) {
  // Between two steps the clock ran from `since_ns` to the second's
  // `before_ns`.
  int64_t shift_ns = file.shift_ns;
  int64_t since_ns = 0;
  TimeSpan meanings = {kMaxStampNs, 0};
  const auto consider = [&](int64_t moved_ns) {
    meanings = {std::min(meanings.begin_ns, moved_ns),
                std::max(meanings.end_ns, moved_ns)};
  };
  for (size_t i = 0; file.meta && i < file.meta->steps.size(); ++i) {
    const Meta::Step& step = file.meta->steps[i];
    // A time that a step forward skipped stands for the step itself.
    if (stamp_ns >= since_ns &&
        stamp_ns <= step.before_ns + std::max<int64_t>(step.step_ns - 1, 0)) {
      consider(Shifted(std::min(stamp_ns, step.before_ns), shift_ns));
    }
    since_ns = Shifted(step.before_ns, step.step_ns);
    shift_ns = AddShifts(shift_ns, -step.step_ns);
  }
  if (stamp_ns >= since_ns || meanings.begin_ns > meanings.end_ns) {
    consider(Shifted(stamp_ns, shift_ns));
  }
  return meanings;
}

BlindSpans::BlindSpans(const TraceProcess& process) {
  std::vector<TimeSpan> spans;
  const TraceFile* previous = nullptr;
  for (const TraceFile& part : process.parts) {
    if (!part.meta) {
      continue;
    }
    for (const TimeSpan& drop : part.meta->drops) {
      const TimeSpan begin = StampOnTimeline(part, drop.begin_ns);
      const TimeSpan end = StampOnTimeline(part, drop.end_ns);
      spans.push_back({std::min(begin.begin_ns, end.begin_ns),
                       std::max(begin.end_ns, end.end_ns)});
    }
    if (part.meta->dropped > 0 && part.meta->drops.empty()) {
      spans.push_back(SpanOnTimeline(part));
    }
    if (previous != nullptr && part.meta->part > previous->meta->part + 1) {
      missing_parts_ += part.meta->part - previous->meta->part - 1;
      const int64_t begin_ns = SpanOnTimeline(*previous).end_ns + 1;
      spans.push_back({begin_ns, std::max(begin_ns, Shifted(part.first_event_ns,
                                                            part.shift_ns) -
                                                        1)});
    }
    previous = &part;
  }

  std::sort(spans.begin(), spans.end(), [](const auto& a, const auto& b) {
    return a.begin_ns < b.begin_ns;
  });
  for (const TimeSpan& span : spans) {
    if (!spans_.empty() && span.begin_ns <= spans_.back().end_ns) {
      spans_.back().end_ns = std::max(spans_.back().end_ns, span.end_ns);
    } else {
      spans_.push_back(span);
    }
  }
}

bool BlindSpans::Search(int64_t begin_ns, int64_t end_ns) const {
  const auto span = std::partition_point(
      spans_.begin(), spans_.end(),
      [&](const TimeSpan& earlier) { return earlier.end_ns < begin_ns; });
  return span != spans_.end() && span->begin_ns <= end_ns;
}

}  // namespace apollo::cyber::perf
