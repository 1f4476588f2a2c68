#ifndef CYBER_EVENT_PROBES_H_
#define CYBER_EVENT_PROBES_H_

// The calls that `tools/install --instrument` adds to a fork's scheduler and
// transport. Any thread may make them. They are templates because the fork's
// types are declared in layers above this one.

#include <cstdint>

#include "cyber/event/perf_event_cache.h"

namespace apollo {
namespace cyber {
namespace event {

template <typename Routine>
void ProbeRoutine(SchedPerf event, const Routine& routine, int state = -1) {
  PerfEventCache::Instance()->AddSchedEvent(event, routine.id(),
                                            routine.processor_id(), state);
}

template <typename Routine>
void ProbeCreate(const Routine& routine) {
  ProbeRoutine(SchedPerf::RT_CREATE, routine);
}

template <typename Routine>
void ProbeNotify(const Routine& routine) {
  ProbeRoutine(SchedPerf::NOTIFY_IN, routine);
}

template <typename Routine>
void ProbeNextRoutine(const Routine& routine) {
  ProbeRoutine(SchedPerf::NEXT_RT, routine);
}

template <typename Routine>
void ProbeSwapIn(const Routine& routine) {
  ProbeRoutine(SchedPerf::SWAP_IN, routine, static_cast<int>(routine.state()));
}

template <typename Routine>
void ProbeSwapOut(const Routine& routine) {
  ProbeRoutine(SchedPerf::SWAP_OUT, routine, static_cast<int>(routine.state()));
}

template <typename Writer, typename MessageInfo>
void ProbeSerialize(const Writer& writer, const MessageInfo& message) {
  PerfEventCache::Instance()->AddTransportEvent(
      TransPerf::SERIALIZE, writer.channel_id(), message.seq_num());
}

template <typename Writer, typename MessageInfo>
void ProbeSend(const Writer& writer, const MessageInfo& message) {
  PerfEventCache::Instance()->AddTransportEvent(
      TransPerf::SEND, writer.channel_id(), message.seq_num());
}

// One thread takes a message through the probes below. The first three note
// the time and the channel, and ProbeDeserialize records all the stages: only
// then is the seq known, and that the message is for a reader of this process.
void ProbeShmArrive();
void ProbeObtain(uint64_t channel_id);
void ProbeRtpsArrive(uint64_t channel_id);
void ProbeDeserialize(uint64_t seq);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PROBES_H_
