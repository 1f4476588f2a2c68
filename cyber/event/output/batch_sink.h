#ifndef CYBER_EVENT_OUTPUT_BATCH_SINK_H_
#define CYBER_EVENT_OUTPUT_BATCH_SINK_H_

#include <cstddef>

#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

// Receives the batches that Drain encodes.
class BatchSink {
 public:
  virtual ~BatchSink() = default;

  // Gets ready to append `size` bytes, and returns false if it cannot. It may
  // commit a new part to the journal, so nothing may be staged when it is
  // called.
  virtual bool Prepare(size_t size) = 0;

  // Appends a batch after a successful Prepare(), without touching the journal.
  // Returns how many bytes it kept, which are always an intact prefix.
  virtual size_t Append(Text batch) = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_BATCH_SINK_H_
