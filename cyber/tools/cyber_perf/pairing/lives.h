#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_LIVES_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_LIVES_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/event_extent.h"

namespace apollo::cyber::perf {

// When processes lived and how they ended, as the ends of their files tell it.
// All times are on the timeline.

// A stretch of time in which some traced process lives.
struct TracedRecording {
  TimeSpan span;
  int64_t first_event_ns = kMaxStampNs;
  int64_t last_event_ns = 0;
  // Processes that start or stop within this time do so together.
  int64_t moment_ns = 0;
  // The span without its first and last moments, in which some processes were
  // not traced yet or not any more.
  TimeSpan steady;
  // Whether any process exited in its last moment.
  bool ends_in_order = false;
};

enum class Ending {
  kExited,
  kRecovered,  // It died, and its trace was finished from its crash buffer.
  kUnclosed,   // It died or still runs, and its last events may be missing.
  kUnknown,    // The trace stops, and nothing tells why.
};

// Returns how a process ended if `last` is the last of its parts.
Ending EndingOf(const TraceFile& last);

struct Life {
  bool HasMeta() const { return machine >= 0; }
  bool HasKnownEnd() const {
    return ending == Ending::kExited || ending == Ending::kRecovered;
  }
  // Returns whether it is a tool that only listens, and so is not missed once
  // it has gone. One that is known to be no module may also send a few
  // requests.
  bool MayLeave(const Activity& activity) const {
    const bool may_ask = HasMeta() && !is_module;
    return !HasDied() && activity.sends < (may_ask ? Activity::kRhythm : 1);
  }
  bool HasDied() const {
    return ending == Ending::kRecovered || ending == Ending::kUnclosed;
  }

  // Whether it ended more than a moment before its recording did. Unless its
  // trace was closed, it may only have been idle.
  bool ends_before_recording = false;
  Ending ending = Ending::kUnknown;
  // From its start to its closing stamp, or else to its last event. While the
  // trace may grow, there is no end.
  TimeSpan span;
  // From an early end until the program ran again or the recording ended.
  TimeSpan absence;
  bool is_restarted = false;
  // Whether the trace has its first part.
  bool has_beginning = true;
  // Whether it is a mainboard, and so a part of the system rather than a tool.
  bool is_module = false;
  int recording = 0;
  // Runs of one program on one machine have the same number. A process without
  // a .meta file has one to itself.
  int program = 0;
  // Processes that read one clock have the same number. One without a .meta
  // file has a negative number to itself.
  int machine = 0;
};

struct Lives {
  // While the traces may grow, all processes are in one endless recording.
  Lives(const Catalog& catalog, Growth growth);

  // This is in the order of the catalog.
  std::vector<Life> processes;
  // This is in the order of time.
  std::vector<TracedRecording> recordings;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_LIVES_H_
