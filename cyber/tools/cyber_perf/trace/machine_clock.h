#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_MACHINE_CLOCK_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_MACHINE_CLOCK_H_

// How the clock of one machine among several is put onto the timeline, and how
// well. AlignMachines() works it out; docs/computers.md gives the rules.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

// How far a clock is ahead, as a function of its own stamps.
struct OffsetLine {
  int64_t At(int64_t stamp_ns) const {
    const auto elapsed_ns = static_cast<double>(stamp_ns - since_ns);
    return AddShifts(offset_ns, static_cast<int64_t>(drift * elapsed_ns));
  }

  int64_t since_ns = 0;
  int64_t offset_ns = 0;
  // 1e-6 is one part per million. It lies between -1 and 1.
  double drift = 0;
};

// The most by which an offset may be wrong. It changes evenly over the span.
struct ErrorBound {
  // This stands for any error at all.
  static constexpr int64_t kNone = kMaxStampNs;

  TimeSpan span;
  int64_t at_begin_ns = 0;
  int64_t at_end_ns = 0;
};

// What ties two clocks together, from the firmest to the weakest.
enum class ClockTie {
  kGiven,      // The user gave their offset.
  kAgreeing,   // Messages go both ways, and fit the clocks as they are.
  kEstimated,  // Messages go both ways, and the offset is taken from them.
  kUnknown,    // Nothing bounds the offset, and the clocks are as they were.
  kLinedUp,    // Messages go one way, and the fastest is made to take no time.
};

struct MachineClock {
  // Takes a stamp whose clock steps are out already, and puts it onto the
  // timeline.
  int64_t Corrected(int64_t stamp_ns) const;

  // This names the machine in a sentence, as in "host orin".
  std::string name;
  // Each line holds until the next begins, and the first also before its own
  // beginning. There are none if the stamps stay as they are.
  std::vector<OffsetLine> offsets;

  // The clock that this one was set by. A reference has none.
  std::shared_ptr<const MachineClock> parent;
  ClockTie tie = ClockTie::kGiven;
  // These are against the parent, on the timeline and in the order of time.
  std::vector<ErrorBound> errors;
};

struct ClockRelation {
  // The weakest tie on the way from one clock to the other.
  ClockTie tie = ClockTie::kGiven;
  // The most by which a time from a stamp of one to a stamp of the other may be
  // wrong. It is unset if nothing bounds that.
  std::optional<int64_t> uncertainty_ns = 0;
};

// Relates two clocks during `span`, which is on the timeline.
ClockRelation Relate(const MachineClock& first, const MachineClock& second,
                     TimeSpan span);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_MACHINE_CLOCK_H_
