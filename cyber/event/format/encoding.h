#ifndef CYBER_EVENT_FORMAT_ENCODING_H_
#define CYBER_EVENT_FORMAT_ENCODING_H_

// The types that pass between the recorder and the encoder of a trace format.
// The recorder supplies the fields of each event, and treats the result as
// opaque bytes. TextEncoder has the operations that a format must provide.

#include <cstddef>
#include <cstdint>

#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

// An interned name is padded to a multiple of this size, so that an encoder can
// copy it in whole blocks.
constexpr size_t kNameBlockBytes = 32;

// The name of a task or a channel, of at most kMaxTextBytes.
struct EventName {
  Text text;
  // An interned name is plain, and can be read to the end of its last block.
  bool is_interned;
};

// The enumerations of event.h appear below as plain numbers, because a caller
// may record values that have no enumerator. Stamps are wall-clock nanoseconds.

struct SchedFields {
  int type;   // An EventType.
  int event;  // A SchedPerf.
  EventName task;
  int processor;
  int state;  // A TaskState.
  uint64_t stamp_ns;
};

struct TransportFields {
  int type;   // An EventType.
  int stage;  // A TransPerf.
  EventName channel;
  uint64_t seq;
  uint64_t stamp_ns;
  bool has_adder;
  Text adder;  // It has at most kMaxTextBytes.
};

// Encoded events that are written with one call. A batch does not depend on
// earlier ones, so it may follow a batch that was lost, or begin a new file.
struct EncodedBatch {
  Text bytes;
  uint64_t events;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_ENCODING_H_
