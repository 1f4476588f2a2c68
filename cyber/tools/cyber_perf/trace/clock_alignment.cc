#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

// Two recorders agree this closely on the time and on the size of one step.
constexpr int64_t kSameMomentNs = 1'000'000'000;
constexpr int64_t kSameSizeNs = 1'000'000;

struct HostStep {
  const Meta* first_noted_in;
  int64_t before_ns;
  int64_t step_ns;
  std::set<int> noted_by;
};

// If another process of the host has noted the same step, gives `step` the size
// that it has there. Otherwise adds it to `steps`.
void NoteStep(int process, const Meta& meta, Meta::Step* step,
              std::vector<HostStep>* steps) {
  for (HostStep& known : *steps) {
    if (std::abs(known.before_ns - step->before_ns) < kSameMomentNs &&
        std::abs(known.step_ns - step->step_ns) < kSameSizeNs &&
        known.first_noted_in->SharesMachineWith(meta) &&
        known.noted_by.insert(process).second) {
      step->step_ns = known.step_ns;
      return;
    }
  }
  steps->push_back({&meta, step->before_ns, step->step_ns, {process}});
}

bool EndedBefore(const TraceProcess& process, const HostStep& step) {
  const TraceFile& last = process.parts.back();
  // A step back repeats some times. A process that began within them may have
  // begun after the step.
  return last.meta && last.meta->SharesMachineWith(*step.first_noted_in) &&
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
        NoteStep(index, *part.meta, &part.meta->steps[i], &host_steps);
      }
    }
  }

  std::vector<TimelineStep> steps;
  for (int index = 0; index < count; ++index) {
    TraceProcess& process = processes[index];
    int64_t shift_ns = 0;
    std::multiset<std::pair<int64_t, int64_t>> first_to_note;
    for (const HostStep& step : host_steps) {
      if (*step.noted_by.begin() == index) {
        first_to_note.emplace(step.before_ns, step.step_ns);
      } else if (step.noted_by.count(index) == 0 &&
                 EndedBefore(process, step)) {
        shift_ns = AddShifts(shift_ns, step.step_ns);
      }
    }
    // The last stamps stay, and each step moves all that come before it.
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
  absl::c_sort(steps,
               [](const auto& a, const auto& b) { return a.at_ns < b.at_ns; });
  return steps;
}

TimeSpan SpanOnTimeline(const TraceFile& file) {
  const int64_t begin_ns = EarlyStampOnTimeline(
      file, std::min(file.opening_ns, file.first_event_ns));
  // In either format, this byte is in the last event's line or frame.
  constexpr uint64_t kClosingBytes = sizeof("1700000000000000000\r\n");
  ShiftTracker shifts(file);
  const int64_t shift_ns =
      shifts.At(file.size - std::min(file.size, kClosingBytes));
  return {begin_ns,
          std::max(begin_ns, shifts.OnTimeline(file.last_ns, shift_ns))};
}

int64_t EarlyStampOnTimeline(const TraceFile& file, int64_t stamp_ns) {
  return ShiftTracker(file).OnTimeline(stamp_ns, file.shift_ns);
}

TimeSpan StampOnTimeline(const TraceFile& file, int64_t stamp_ns) {
  // Between two steps the clock ran from `since_ns` to the second's
  // `before_ns`.
  int64_t shift_ns = file.shift_ns;
  int64_t since_ns = 0;
  TimeSpan meanings;
  const auto consider = [&](int64_t meant_ns) {
    const int64_t moved_ns = ShiftTracker(file).OnTimeline(meant_ns, shift_ns);
    meanings.Cover({moved_ns, moved_ns});
  };
  for (size_t i = 0; file.meta && i < file.meta->steps.size(); ++i) {
    const Meta::Step& step = file.meta->steps[i];
    // A time that a step forward skipped stands for the step itself.
    if (stamp_ns >= since_ns &&
        stamp_ns <= step.before_ns + std::max<int64_t>(step.step_ns - 1, 0)) {
      consider(std::min(stamp_ns, step.before_ns));
    }
    since_ns = Shifted(step.before_ns, step.step_ns);
    shift_ns = AddShifts(shift_ns, -step.step_ns);
  }
  if (stamp_ns >= since_ns || meanings.empty()) {
    consider(stamp_ns);
  }
  return meanings;
}

void ShiftTracker::PassStepsUpTo(uint64_t offset) {
  next_step_offset_ = UINT64_MAX;
  for (; file_.meta && steps_passed_ < file_.meta->steps.size();
       ++steps_passed_) {
    const Meta::Step& step = file_.meta->steps[steps_passed_];
    if (step.offset > offset) {
      next_step_offset_ = step.offset;
      return;
    }
    shift_ns_ = AddShifts(shift_ns_, -step.step_ns);
  }
}

}  // namespace apollo::cyber::perf
