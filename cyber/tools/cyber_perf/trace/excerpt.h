#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_EXCERPT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_EXCERPT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// An event together with its source, so that it can pass from one reading to
// another. It has no notes.
struct NamedEvent {
  Event event;
  std::string name;
  uint64_t writer_id;
  std::string reader;
};

// The part of a trace that is read in place of all of it.
struct Excerpt {
  // It has all events of this time.
  TimeSpan span;
  // For each process, the earlier events that it has as well, in their order.
  std::vector<std::vector<NamedEvent>> prologues;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_EXCERPT_H_
