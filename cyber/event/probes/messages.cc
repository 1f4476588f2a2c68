#include "cyber/event/probes/messages.h"

namespace apollo {
namespace cyber {
namespace event {
namespace probe_internal {

void DispatchOnce(const MessageId& message) {
  static thread_local MessageId last;
  if (message.seq != last.seq || message.writer_id != last.writer_id ||
      message.channel_id != last.channel_id) {
    last = message;
    TraceDispatch(message);
  }
}

void UseWithinCall(const MessageId& message) {
  if (flow_internal::IsWithinCall()) {
    TraceUse(message);
  }
}

}  // namespace probe_internal

}  // namespace event
}  // namespace cyber
}  // namespace apollo
