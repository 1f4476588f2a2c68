#ifndef CYBER_EVENT_PROBES_MESSAGES_H_
#define CYBER_EVENT_PROBES_MESSAGES_H_

// The probes that follow a message from its writer to the work that uses it. An
// `Info` is the fork's MessageInfo.

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <mutex>

#include "cyber/event/perf_flow.h"
#include "cyber/event/probes/tasks.h"

namespace apollo {
namespace cyber {
namespace event {

namespace probe_internal {

// The hash of the sender's Identity is the same in every process, because every
// transport carries the Identity's bytes.
template <typename Info>
MessageId IdFrom(uint64_t channel_id, const Info& info) {
  return {channel_id, info.sender_id().HashValue(), info.seq_num()};
}

// Records DISPATCH, unless this thread has just done so for the same message. A
// fork delivers a message once for each type that it is read as, and a response
// once for each client.
void DispatchOnce(const MessageId& message);

// Calls TraceUse() only within a callback, a timer's call or a WorkScope, or in
// work that one of them has passed on.
void UseWithinCall(const MessageId& message);

// A pointer that a reader writes again still has the id that it arrived with.
template <typename Message>
std::shared_ptr<Message> WithoutId(const std::shared_ptr<Message>& message) {
  const auto* const carrier =
      std::get_deleter<flow_internal::IdCarrier>(message);
  return carrier == nullptr
             ? message
             : std::shared_ptr<Message>(carrier->original, message.get());
}

}  // namespace probe_internal

// A member of each transmitter. The fork's counter is not atomic, so without it
// two threads that write at once could give two messages the same id.
class SeqLock {
 public:
  // Returns `next_seq()`, which it calls under a lock while tracing is on.
  template <typename NextSeq>
  uint64_t Draw(NextSeq next_seq) {
    if (!IsTracingFlow()) {
      return next_seq();
    }
    const std::lock_guard<std::mutex> lock(mutex_);
    return next_seq();
  }

 private:
  std::mutex mutex_;
};

// Records TRANSMIT_BEGIN, with the causes of the work at hand.
template <typename Info>
void ProbeTransmit(uint64_t channel_id, const Info& info) {
  if (IsTracingFlow()) {
    TraceSend(probe_internal::IdFrom(channel_id, info));
  }
}

// Records DISPATCH, and returns the pointer to give to the readers. It carries
// the message's id, if tracing is on and the transport has named the sender.
template <typename Info, typename Message>
std::shared_ptr<Message> ProbeDispatch(
    uint64_t channel_id, const Info& info,
    const std::shared_ptr<Message>& message) {
  if (IsTracingFlow()) {
    const MessageId id = probe_internal::IdFrom(channel_id, info);
    if (id.writer_id != 0) {
      probe_internal::DispatchOnce(id);
      return WithId(message, id);
    }
    TraceDispatch(id);
  }
  return probe_internal::WithoutId(message);
}

// Calls `callback` with the messages, as fresh work of the coroutine `reader`
// that rests on all of them. It is recorded as a callback if `trigger` has an
// id, and the reader does more than keep it for Observe().
template <typename Routine, typename Callback, typename Trigger,
          typename... Others>
void ProbeCallback(const Routine* reader, Callback&& callback,
                   Trigger&& trigger, Others&&... others) {
  const auto call = [&] {
    static_cast<void>(std::initializer_list<int>{(TraceUseOf(others), 0)...});
    callback(trigger, others...);
  };
  const MessageId* const id = IsTracingFlow() ? IdOf(trigger) : nullptr;
  if (RoutineTrace::Of(reader)->kind() == TaskKind::kObserver) {
    call();
  } else if (id != nullptr) {
    const CallbackScope scope(reader->id(), *id);
    call();
  } else {
    const WorkScope scope(reader->id());
    call();
  }
}

// Makes `message` a cause of the call at hand, and returns it. On a thread of
// the user's own it does nothing: no probe sees where one cycle of that
// thread's loop ends, so the cause would pass to all later cycles.
template <typename Message>
std::shared_ptr<Message> ProbeUse(std::shared_ptr<Message> message) {
  if (IsTracingFlow()) {
    if (const MessageId* const id = IdOf(message)) {
      probe_internal::UseWithinCall(*id);
    }
  }
  return message;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PROBES_MESSAGES_H_
