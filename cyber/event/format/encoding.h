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

// How a stretch of work divided its time. For what is left of its length, it
// was blocked. The event that ends the stretch carries this.
struct ThreadUsage {
  uint64_t cpu_ns;
  uint64_t preempted_ns;  // It was ready to run, and had no CPU.
  // How long its thread had waited for a CPU just before the stretch began.
  uint64_t ready_ns;
  uint32_t thread;  // The kernel's id of the thread on which it ended.
  uint32_t major_faults;
  // The CPUs on which it began and ended, or -1.
  int16_t first_cpu;
  int16_t last_cpu;
  uint8_t blocked_on;  // A BlockedOn.
  // Whether the kernel did not tell preempted from blocked time. The rest of
  // the length may then be either.
  bool is_undivided;
};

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
  // At the end of a callback, this may describe all of it.
  const ThreadUsage* usage = nullptr;
};

// The SWAP_OUT of a run that was measured.
struct RunEndFields {
  SchedFields swap;
  ThreadUsage usage;
  uint64_t period_ns;  // It is 0 unless the run is a call of a periodic timer.
};

// Some work went from one thread to another, as a job or with its Causes.
struct Handover {
  // How long before the send the last thread took it up.
  uint64_t taken_ns;
  // How long it waited between threads. If it changed hands several times, this
  // and `earlier` are sums.
  uint64_t waited_ns;
  ThreadUsage earlier;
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
  // These may be null. The usage is of the work since it began, or else since
  // the handover. There is no handover without it.
  const ThreadUsage* usage = nullptr;
  const Handover* handover = nullptr;
};

// No thread of the process ran for a while, up to `stamp_ns`. This is no event.
struct StopFields {
  uint64_t stamp_ns;
  // The start is known only roughly, so the length lies between these.
  uint64_t min_ns;
  uint64_t max_ns;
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
