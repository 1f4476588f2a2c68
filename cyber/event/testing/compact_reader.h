#ifndef CYBER_EVENT_TESTING_COMPACT_READER_H_
#define CYBER_EVENT_TESTING_COMPACT_READER_H_

// A strict reader of .trace files for the recorder's tests and the fault suite.
// It parses blocks with protobuf, and shares no code with the analyser.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cyber/event/format/encoding.h"

namespace apollo {
namespace cyber {
namespace event {

// What the compact format says of an event beyond its line of text.
struct EventFlow {
  uint64_t writer_id = 0;
  std::vector<std::string> causes;  // Each is "channel writer_id seq".
  bool omits_causes = false;
  std::string task;
  uint64_t work_ns = 0;

  // The times of a usage, and the period, are rounded up to microseconds.
  bool has_usage = false;
  ThreadUsage usage = {};
  uint64_t period_ns = 0;
  bool has_handover = false;
  Handover handover = {};
};

struct CompactFile {
  // Throws unless the bytes are whole, undamaged frames, in which each
  // dictionary is complete.
  explicit CompactFile(const std::string& bytes);

  std::string text;              // The .data file that has the same events.
  std::vector<EventFlow> flows;  // It has an entry for each event.
  std::vector<StopFields> stops;
  std::vector<size_t> frame_ends;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_COMPACT_READER_H_
