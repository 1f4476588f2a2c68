#ifndef CYBER_EVENT_BUFFER_WORK_H_
#define CYBER_EVENT_BUFFER_WORK_H_

#include <cstdint>

#include "cyber/event/format/event.h"
#include "cyber/event/usage/stretch.h"

namespace apollo {
namespace cyber {
namespace event {

// Identifies one message.
struct MessageId {
  uint64_t channel_id;  // It comes from GlobalData::RegisterChannel().
  uint64_t writer_id;   // It tells a channel's writers apart. 0 is unknown.
  uint64_t seq;
};

namespace flow_internal {

// What some work rests on, and where it began. The type is trivial, so that a
// thread_local needs no initialisation check and a local variable costs nothing
// until it is used. All zeros is no work. Use CopyFrom() rather than
// assignment, which would also copy the unused parts.
struct Work {
  enum class Measuring : uint8_t {
    kNone,
    kFirstStretch,  // It has a `start`.
    kHandedOver,    // It has a `past`, and waits for a thread.
    kTakenUp,       // It has both.
  };

  struct Summary {
    uint64_t task_id;      // The reader or the timer that began it, or 0.
    uint64_t began_ticks;  // It is 0 if unknown.
    // How many times recording had been switched off when the work began.
    uint32_t pauses;
    uint8_t cause_count;
    bool omits_causes;
    // Whether a callback or a WorkScope began it, which fixes `began_ticks`.
    bool is_call;
    Measuring measuring;
  };

  // The work's earlier stretches, on the threads that handed it over.
  struct Past {
    uint64_t handed_ticks;  // When the last of them ended.
    uint64_t waited_ticks;
    StretchUsage usage;
  };

  void Clear() { summary = {}; }

  __attribute__((always_inline)) void CopyFrom(const Work& other) {
    summary = other.summary;
    if (summary.measuring != Measuring::kNone) {
      start = other.start;
      if (summary.measuring >= Measuring::kHandedOver) {
        past = other.past;
      }
    }
    for (int i = 0; i < summary.cause_count; ++i) {
      causes[i] = other.causes[i];
    }
  }

  // Adds a cause, in place of an earlier one of the same channel.
  void Use(const MessageId& message) {
    for (int i = 0; i < summary.cause_count; ++i) {
      if (causes[i].channel_id == message.channel_id) {
        causes[i] = message;
        return;
      }
    }
    if (summary.cause_count < kMaxCauses) {
      causes[summary.cause_count++] = message;
    } else {
      summary.omits_causes = true;
    }
  }

  Summary summary;
  StretchStart start;
  Past past;
  MessageId causes[kMaxCauses];
};

}  // namespace flow_internal

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_WORK_H_
