#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_CLOCK_ALIGNMENT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_CLOCK_ALIGNMENT_H_

// The timeline is wall time without its steps. Stamps from before a step are
// moved by it, so they read as if the clock had always been set as it was last.
// If a file has a MachineClock, that then corrects them.

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/machine_clock.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// A step of a host's wall clock, on the timeline.
struct TimelineStep {
  int64_t at_ns;
  int64_t step_ns;
  // The first process that noted it.
  int process;
};

// Sets each file's `shift_ns`, and returns the steps in the order of time.
// Processes of one host that noted the same step are given the same size for
// it, and those that had ended before it move with them.
std::vector<TimelineStep> AlignClocks(Catalog* catalog);

// Returns the time from a file's opening to its last event, on the timeline.
TimeSpan SpanOnTimeline(const TraceFile& file);

// Moves a stamp from before the first clock step of `file` onto the timeline.
int64_t EarlyStampOnTimeline(const TraceFile& file, int64_t stamp_ns);

// Moves a stamp whose place in `file` is unknown onto the timeline. After a
// step back it may have two meanings: they are the two ends of the result.
TimeSpan StampOnTimeline(const TraceFile& file, int64_t stamp_ns);

// Follows a file's clock steps while the file is read.
class ShiftTracker {
 public:
  explicit ShiftTracker(const TraceFile& file)
      : file_(file),
        moved_clock_(file.clock && !file.clock->offsets.empty()
                         ? file.clock.get()
                         : nullptr),
        shift_ns_(file.shift_ns) {}

  // Returns what takes the clock steps out of the event at `offset`. A step
  // that an earlier call has passed stays passed.
  int64_t At(uint64_t offset) {
    if (offset >= next_step_offset_) {
      PassStepsUpTo(offset);
    }
    return shift_ns_;
  }

  // Moves a stamp onto the timeline, given what At() returned for its event.
  int64_t OnTimeline(int64_t stamp_ns, int64_t shift_ns) const {
    const int64_t even_ns = Shifted(stamp_ns, shift_ns);
    return moved_clock_ == nullptr ? even_ns : moved_clock_->Corrected(even_ns);
  }

 private:
  void PassStepsUpTo(uint64_t offset);

  const TraceFile& file_;
  // It is null unless the machine's clock needs correcting.
  const MachineClock* const moved_clock_;
  int64_t shift_ns_;
  size_t steps_passed_ = 0;
  uint64_t next_step_offset_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_CLOCK_ALIGNMENT_H_
