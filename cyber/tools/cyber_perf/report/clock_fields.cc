#include "cyber/tools/cyber_perf/report/clock_fields.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

namespace apollo::cyber::perf {

namespace {

struct MovedMachine {
  const MachineClock* clock;
  std::vector<std::string> paths = {};
  // This is on the timeline.
  TimeSpan life = {};
};

// The offset is a function of the machine's own stamps, but changes so slowly
// that a few rounds find the stamp.
int64_t OffsetAt(const MachineClock& clock, int64_t timeline_ns) {
  int64_t offset_ns = clock.offsets.front().offset_ns;
  for (int round = 0; round < 4; ++round) {
    const int64_t own_ns = Shifted(timeline_ns, offset_ns);
    offset_ns = own_ns - clock.Corrected(own_ns);
  }
  return offset_ns;
}

ClockCorrection CorrectionOf(const MovedMachine& machine) {
  const MachineClock& clock = *machine.clock;
  const MachineClock* reference = &clock;
  while (reference->parent != nullptr) {
    reference = reference->parent.get();
  }
  ClockCorrection correction;
  *correction.mutable_paths() = {machine.paths.begin(), machine.paths.end()};
  correction.set_name(clock.name);
  correction.set_reference(reference->name);
  correction.set_tie(FieldOf(Relate(clock, *reference, machine.life).tie));
  correction.set_offset_ns(OffsetAt(clock, machine.life.begin_ns));
  const int64_t gain_ns =
      OffsetAt(clock, machine.life.end_ns) - correction.offset_ns();
  correction.set_drift_ppm(
      1e6 * static_cast<double>(gain_ns) /
      static_cast<double>(std::max<int64_t>(machine.life.length_ns(), 1)));
  correction.set_drift_varies(
      absl::c_any_of(clock.offsets, [&](const OffsetLine& line) {
        return line.drift != clock.offsets.front().drift;
      }));
  return correction;
}

}  // namespace

ClockPair::Tie FieldOf(ClockTie tie) {
  switch (tie) {
    case ClockTie::kGiven:
      return ClockPair::GIVEN;
    case ClockTie::kAgreeing:
      return ClockPair::AGREEING;
    case ClockTie::kEstimated:
      return ClockPair::ESTIMATED;
    case ClockTie::kLinedUp:
      return ClockPair::LINED_UP;
    case ClockTie::kUnknown:
      break;
  }
  return ClockPair::UNKNOWN;
}

void AddClockCorrections(const Catalog& catalog, Report* report) {
  std::vector<MovedMachine> machines;
  for (const TraceProcess& process : catalog.processes()) {
    const MachineClock* clock = process.parts.front().clock.get();
    if (clock == nullptr || clock->offsets.empty()) {
      continue;
    }
    auto machine = absl::c_find_if(machines, [&](const MovedMachine& each) {
      return each.clock == clock;
    });
    if (machine == machines.end()) {
      machine = machines.insert(machine, {clock});
    }
    machine->paths.push_back(process.path);
    for (const TraceFile& part : process.parts) {
      machine->life.Cover(part.has_stamps ? SpanOnTimeline(part) : TimeSpan());
    }
  }
  for (const MovedMachine& machine : machines) {
    if (!machine.life.empty()) {
      *report->add_clock_corrections() = CorrectionOf(machine);
    }
  }
}

std::string Describe(const ClockCorrection& correction) {
  const bool is_given = correction.tie() == ClockPair::GIVEN;
  const bool is_rough = correction.tie() == ClockPair::LINED_UP ||
                        correction.tie() == ClockPair::UNKNOWN;
  std::string text = absl::StrCat(
      "The clock of ", correction.name(), is_given ? " is given as " : " was ",
      is_rough ? "about " : "",
      FormatDuration(std::abs(correction.offset_ns())),
      correction.offset_ns() < 0 ? " behind " : " ahead of ", "that of ",
      correction.reference());
  if (!is_given && !is_rough) {
    absl::StrAppendFormat(&text, ", and %s %.1f ppm%s",
                          correction.drift_ppm() < 0 ? "lost" : "gained",
                          std::abs(correction.drift_ppm()),
                          correction.drift_varies() ? " on average" : "");
  }
  return absl::StrCat(text,
                      ". Its stamps are corrected, so dates are those of ",
                      correction.reference(), ".");
}

const char* CaveatOnClocks(const Report& report,
                           const Explanation& explanation) {
  const bool is_lined_up =
      explanation.subject() != Explanation::READER &&
      absl::c_any_of(report.channels(), [&](const Channel& channel) {
        return channel.has_latency_spread() &&
               absl::c_linear_search(explanation.channels(), channel.name());
      });
  return is_lined_up ? " Times between machines leave out the shortest delay, "
                       "which is unknown."
                     : "";
}

LinedUpClocks::LinedUpClocks(const Report& outline) {
  for (int index = 0; index < outline.clock_corrections_size(); ++index) {
    const ClockCorrection& correction = outline.clock_corrections(index);
    for (int process = 0; process < outline.processes_size(); ++process) {
      if (correction.tie() == ClockPair::LINED_UP &&
          absl::c_linear_search(correction.paths(),
                                outline.processes(process).path())) {
        corrections_[process] = index;
      }
    }
  }
}

bool LinedUpClocks::LieBetween(int writer, int reader) const {
  const auto correction_of = [this](int process) {
    const auto found = corrections_.find(process);
    return found != corrections_.end() ? found->second : -1;
  };
  return correction_of(writer) != correction_of(reader);
}

}  // namespace apollo::cyber::perf
