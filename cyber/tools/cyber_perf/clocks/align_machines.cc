#include "cyber/tools/cyber_perf/clocks/align_machines.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/clocks/link_survey.h"
#include "cyber/tools/cyber_perf/clocks/machines.h"
#include "cyber/tools/cyber_perf/clocks/offset_fit.h"
#include "cyber/tools/cyber_perf/clocks/two_way_time.h"

namespace apollo::cyber::perf {

namespace {

using SharedClock = std::shared_ptr<const MachineClock>;

// If even the fastest messages seem to take longer, a clock is to blame.
constexpr int64_t kLongestPlausibleDelayNs = 1'000'000'000;

bool AllowNoOffset(const std::vector<OffsetLimit>& limits) {
  return absl::c_all_of(limits, [](const OffsetLimit& limit) {
    return limit.is_ceiling ? limit.offset_ns >= 0 : limit.offset_ns <= 0;
  });
}

// Clocks that PTP keeps are better than any estimate where the ways differ. So
// clocks that no message contradicts stay as they are against each other.
void SetBothWays(const MachineLink& link, TimeSpan life, MachineClock* clock) {
  const MachineClock& parent = *clock->parent;
  const std::vector<OffsetLimit> as_recorded = link.Limits();
  const bool agrees = AllowNoOffset(as_recorded);
  const OffsetFit fit =
      FitBothWays(agrees ? as_recorded : link.Limits(parent), life);
  clock->tie = agrees ? ClockTie::kAgreeing : ClockTie::kEstimated;
  if (agrees) {
    clock->offsets = parent.offsets;
  } else {
    for (const OffsetFit::Piece& piece : fit.pieces) {
      clock->offsets.push_back(piece.line);
    }
  }
  for (const OffsetFit::Piece& piece :
       AllowForUnseenDrift(fit, TwoWaySpans(as_recorded, link.far_looks))) {
    const auto with_unused_offset = [&](int64_t error_ns, int64_t at_ns) {
      return AddShifts(error_ns, agrees ? std::abs(piece.line.At(at_ns)) : 0);
    };
    const auto& [span, at_begin_ns, at_end_ns] = piece.error;
    clock->errors.push_back(
        {{clock->Corrected(span.begin_ns), clock->Corrected(span.end_ns)},
         with_unused_offset(at_begin_ns, span.begin_ns),
         with_unused_offset(at_end_ns, span.end_ns)});
  }
}

void SetOneWay(const MachineLink& link, MachineClock* clock) {
  // Messages that go back at another time still limit the offset then.
  const bool has_both_ways = !link.outward.empty() && !link.inward.empty();
  const bool is_plausible =
      AllowNoOffset(link.Limits()) &&
      (has_both_ways ||
       std::abs(link.LineOfMainWay().offset_ns) <= kLongestPlausibleDelayNs);
  clock->tie = is_plausible ? ClockTie::kUnknown : ClockTie::kLinedUp;
  clock->offsets = is_plausible
                       ? clock->parent->offsets
                       : std::vector{link.LineOfMainWay(*clock->parent)};
}

// Gives each machine a clock that is set by one of those before it.
class ClockTree {
 public:
  explicit ClockTree(const Machines& machines)
      : machines_(machines), clocks_(machines.all.size()) {}

  // Given offsets count from the first machine whose offset is 0, or else from
  // the first that has none.
  void SetGiven(bool others_agree) {
    const std::vector<Machine>& all = machines_.all;
    auto reference = absl::c_find_if(all, [](const Machine& machine) {
      return machine.given_offset_ns == 0;
    });
    if (reference == all.end()) {
      reference = absl::c_find_if(
          all, [](const Machine& machine) { return !machine.given_offset_ns; });
    }
    MachineClock root;
    root.name = reference != all.end() ? reference->name : "the reference";
    const auto parent = std::make_shared<const MachineClock>(std::move(root));
    for (size_t i = 0; i < all.size(); ++i) {
      const std::optional<int64_t>& offset_ns = all[i].given_offset_ns;
      if (all.begin() + static_cast<ptrdiff_t>(i) == reference) {
        clocks_[i] = parent;
      } else if (offset_ns || others_agree) {
        MachineClock& clock = NewClock(static_cast<int>(i), parent);
        if (offset_ns.value_or(0) != 0) {
          clock.offsets = {{0, AddShifts(0, *offset_ns)}};
        }
      }
    }
  }

  bool IsComplete() const { return !absl::c_linear_search(clocks_, nullptr); }

  // The best link that reaches a further machine is always taken first.
  // Machines that none reaches get a reference of their own.
  void SetByLinks(const std::vector<MachineLink>& links) {
    while (!IsComplete()) {
      const auto link = absl::c_find_if(links, [&](const MachineLink& each) {
        return !clocks_[each.near] != !clocks_[each.far];
      });
      if (link != links.end()) {
        SetFarEnd(clocks_[link->near] ? *link : link->Reversed());
      } else {
        const auto unset = absl::c_find(clocks_, nullptr);
        NewClock(static_cast<int>(unset - clocks_.begin()), nullptr);
      }
    }
  }

  const SharedClock& ClockOf(int machine) const { return clocks_[machine]; }

 private:
  MachineClock& NewClock(int machine, SharedClock parent) {
    const auto clock = std::make_shared<MachineClock>();
    clock->name = machines_.all[machine].name;
    clock->parent = std::move(parent);
    clocks_[machine] = clock;
    return *clock;
  }

  void SetFarEnd(const MachineLink& link) {
    MachineClock& clock = NewClock(link.far, clocks_[link.near]);
    if (link.is_two_way) {
      SetBothWays(link, machines_.all[link.far].life, &clock);
    } else {
      SetOneWay(link, &clock);
    }
  }

  const Machines& machines_;
  std::vector<SharedClock> clocks_;
};

}  // namespace

absl::StatusOr<Alignment> AlignMachines(const GivenOffsets& given,
                                        Catalog* catalog) {
  Alignment alignment = {AlignClocks(catalog)};
  const absl::StatusOr<Machines> machines = Machines::Of(*catalog, given);
  CYBER_PERF_RETURN_IF_ERROR(machines.status());
  if (machines->all.size() < 2 && given.hosts.empty()) {
    return alignment;
  }

  ClockTree tree(*machines);
  tree.SetGiven(given.others_agree);
  if (!tree.IsComplete()) {
    MessageSample sample(*catalog);
    tree.SetByLinks(SurveyLinks(*catalog, *machines, &sample));
    alignment.bytes_read = sample.bytes_read();
  }

  for (size_t process = 0; process < machines->machine_of.size(); ++process) {
    if (const int machine = machines->machine_of[process];
        machine != Machines::kNone) {
      for (TraceFile& part : catalog->processes()[process].parts) {
        part.clock = tree.ClockOf(machine);
      }
    }
  }
  for (TimelineStep& step : alignment.steps) {
    const TraceFile& part = catalog->processes()[step.process].parts.front();
    step.at_ns = ShiftTracker(part).OnTimeline(step.at_ns, /*shift_ns=*/0);
  }
  absl::c_stable_sort(alignment.steps, [](const auto& a, const auto& b) {
    return a.at_ns < b.at_ns;
  });
  return alignment;
}

}  // namespace apollo::cyber::perf
