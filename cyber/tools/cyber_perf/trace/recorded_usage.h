#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_RECORDED_USAGE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_RECORDED_USAGE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cyber/event/format/encoding.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// What the recorder measured of the run, the callback or the work that ends
// with an event. It is too large for an Event, so it travels as kUsage notes
// before that one. No time in it is above kMaxStampNs.
struct RecordedUsage {
  static constexpr size_t kMaxNotes = 13;

  // Appends the notes, with the stamp and the source of `end`.
  void AppendNotes(const Event& end, std::vector<Event>* events) const;

  // Given those notes in their order, a new object becomes the same.
  void AddNote(const Event& note);

  event::ThreadUsage usage = {};
  uint64_t period_ns = 0;
  std::optional<event::Handover> handover = std::nullopt;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_RECORDED_USAGE_H_
