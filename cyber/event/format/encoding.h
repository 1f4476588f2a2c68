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

// The structs below come from perf_flow.h. They hold more than a line of text
// can, and an encoder leaves out what its format has no place for.

// A writer id of 0 is unknown.
struct MessageFields {
  EventName channel;
  uint64_t writer_id;
  uint64_t seq;
};

// A stage of a message whose writer is known, with the adder "-".
struct StageFields {
  int stage;  // A TransPerf.
  MessageFields message;
  uint64_t stamp_ns;
};

// FETCH, CALLBACK, or the TRANS_END that ends a callback, in one named reader.
struct CallbackFields {
  int stage;  // A TransPerf.
  MessageFields message;
  uint64_t stamp_ns;
  EventName reader;
};

// A TRANSMIT_BEGIN, with the work that made the message.
struct SendFields {
  MessageFields message;
  uint64_t stamp_ns;
  // There is at most one cause for each channel, and at most kMaxCauses.
  const MessageFields* causes;
  size_t cause_count;
  // Whether the work had further causes, which there was no room for.
  bool omits_causes;
  // The reader or the timer whose call began the work. It may be empty.
  EventName task;
  // How long before the send the work began, or 0 if that is unknown.
  uint64_t work_ns;
};

// Encoded events that are written with one call. A batch of text does not
// depend on earlier ones. CompactEncoder says what a compact one needs.
struct EncodedBatch {
  Text bytes;
  uint64_t events;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_ENCODING_H_
