#include "cyber/tools/cyber_perf/pairing/lives.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

namespace apollo::cyber::perf {

namespace {

// A moment is a quarter of its recording, within these bounds.
constexpr int64_t kShortestMomentNs = 1'000'000'000;
constexpr int64_t kLongestMomentNs = 2'000'000'000;

// A system that died as a whole and is back within this time was restarted.
constexpr int64_t kLongestRespawnNs = 30'000'000'000;

Life LifeOf(const TraceProcess& process) {
  Life life;
  life.ending = EndingOf(process.parts.back());
  for (const TraceFile& part : process.parts) {
    if (part.has_stamps) {
      life.span.Cover(SpanOnTimeline(part));
    }
    if (part.closing_ns) {
      life.span.end_ns = std::max(
          life.span.end_ns, StampOnTimeline(part, *part.closing_ns).end_ns);
    }
  }
  const TraceFile& first = process.parts.front();
  life.is_module = first.meta && first.meta->module != first.meta->process_name;
  life.has_beginning = !first.meta || first.meta->part == 0;
  if (!life.has_beginning && first.meta->started_ns && !life.span.empty()) {
    life.span.begin_ns =
        std::min(life.span.begin_ns,
                 EarlyStampOnTimeline(first, *first.meta->started_ns));
  }
  return life;
}

void NumberMachinesAndPrograms(const Catalog& catalog,
                               std::vector<Life>* lives) {
  std::vector<const Meta*> machines;
  std::map<std::pair<int, std::string>, int> programs;
  for (size_t i = 0; i < lives->size(); ++i) {
    Life& life = (*lives)[i];
    life.program = static_cast<int>(i);
    life.machine = -1 - life.program;
    const std::optional<Meta>& meta = catalog.processes()[i].parts.front().meta;
    if (!meta) {
      continue;
    }
    const auto machine = absl::c_find_if(machines, [&](const Meta* known) {
      return known->SharesMachineWith(*meta);
    });
    life.machine = static_cast<int>(machine - machines.begin());
    if (machine == machines.end()) {
      machines.push_back(&*meta);
    } else if (!meta->machine_id.empty()) {
      *machine = &*meta;
    }
    if (!meta->process_name.empty()) {
      life.program =
          programs.try_emplace({life.machine, meta->program}, life.program)
              .first->second;
    }
  }
}

// A trace opens at its process's first event, so a short pause between two
// lives begins a new recording only if a program that had exited runs again.
std::vector<TracedRecording> GroupIntoRecordings(
    const std::vector<Life*>& by_start) {
  std::vector<TracedRecording> recordings;
  std::map<int, Life*> last_run_of_program;
  const Life* last_to_end = nullptr;
  for (Life* life : by_start) {
    Life* const previous =
        std::exchange(last_run_of_program[life->program], life);
    const bool runs_again =
        previous != nullptr &&
        previous->recording + 1 == static_cast<int>(recordings.size());
    int64_t longest_pause_ns = kShortestMomentNs;
    if (runs_again && previous->ending == Ending::kExited) {
      longest_pause_ns = 0;
    } else if (runs_again && previous->HasDied() && last_to_end->HasDied()) {
      longest_pause_ns = kLongestRespawnNs;
    }
    if (last_to_end == nullptr ||
        life->span.end_ns > last_to_end->span.end_ns) {
      last_to_end = life;
    }
    if (recordings.empty() ||
        life->span.begin_ns - recordings.back().span.end_ns >
            longest_pause_ns) {
      recordings.emplace_back();
    } else if (runs_again && previous->span.end_ns - life->span.begin_ns <
                                 kShortestMomentNs) {
      previous->is_restarted = true;
      previous->absence = {
          previous->span.end_ns,
          std::max(previous->span.end_ns, life->span.begin_ns)};
    }
    life->recording = static_cast<int>(recordings.size()) - 1;
    recordings.back().span.Cover(life->span);
  }
  for (TracedRecording& recording : recordings) {
    recording.moment_ns = std::clamp(recording.span.length_ns() / 4,
                                     kShortestMomentNs, kLongestMomentNs);
    recording.steady = recording.span;
  }
  return recordings;
}

void CompareWithRecording(Life* life, TracedRecording* recording) {
  const TimeSpan whole = recording->span;
  if (life->span.begin_ns - whole.begin_ns <= recording->moment_ns) {
    recording->steady =
        recording->steady.Within({life->span.begin_ns, kMaxStampNs});
  }
  // A death is no part of an orderly stop, unless the others' work ends with
  // it.
  const int64_t last_work_ns = std::clamp(
      whole.length_ns() / 4, kShortestMomentNs / 4, kShortestMomentNs);
  life->ends_before_recording =
      whole.end_ns - life->span.end_ns > recording->moment_ns ||
      (life->HasDied() &&
       recording->last_event_ns - life->span.end_ns > last_work_ns);
  if (!life->ends_before_recording) {
    recording->steady = recording->steady.Within({0, life->span.end_ns});
    recording->ends_in_order |= life->ending == Ending::kExited;
    life->absence = {};
  } else if (!life->is_restarted) {
    life->absence = {life->span.end_ns, whole.end_ns};
  }
}

}  // namespace

Ending EndingOf(const TraceFile& last) {
  if (last.meta && last.meta->continued) {
    return Ending::kUnknown;
  }
  if (last.meta && last.meta->recovered) {
    return Ending::kRecovered;
  }
  if (last.closing_ns) {
    return Ending::kExited;
  }
  return last.meta && !last.meta->closed ? Ending::kUnclosed : Ending::kUnknown;
}

Lives::Lives(const Catalog& catalog, Growth growth) {
  for (const TraceProcess& process : catalog.processes()) {
    processes.push_back(LifeOf(process));
  }
  NumberMachinesAndPrograms(catalog, &processes);
  std::vector<Life*> by_start;
  for (Life& life : processes) {
    if (!life.span.empty()) {
      by_start.push_back(&life);
      life.span.end_ns =
          growth == Growth::kNone ? life.span.end_ns : kMaxStampNs;
    }
  }
  absl::c_stable_sort(by_start, [](const Life* a, const Life* b) {
    return a->span.begin_ns < b->span.begin_ns;
  });
  recordings = GroupIntoRecordings(by_start);
  for (const Life* life : by_start) {
    TracedRecording& recording = recordings[life->recording];
    const auto& parts = catalog.processes()[life - processes.data()].parts;
    recording.first_event_ns = std::min(
        recording.first_event_ns,
        EarlyStampOnTimeline(parts.front(), parts.front().first_event_ns));
    recording.last_event_ns =
        std::max(recording.last_event_ns, SpanOnTimeline(parts.back()).end_ns);
  }
  for (Life* life : by_start) {
    CompareWithRecording(life, &recordings[life->recording]);
  }
  // A process without a single stamp is counted in the first recording.
  recordings.resize(std::max<size_t>(recordings.size(), 1));
}

}  // namespace apollo::cyber::perf
