#ifndef CYBER_EVENT_PROBES_H_
#define CYBER_EVENT_PROBES_H_

// A probe is a call that `tools/install --instrument` adds to a fork's
// scheduler or transport to record one event. Any thread may call a probe, and
// it records nothing while tracing is off.
//
// The probes that take the fork's objects are templates because the fork
// declares those types in packages that depend on this one.

#include <cstdint>

#include "cyber/event/perf_event_cache.h"

namespace apollo {
namespace cyber {
namespace event {

// The scheduler probes take the fork's CRoutine. Only the two that surround a
// context switch record its state; the others record -1.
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

// The sending probes take the writer's RoleAttributes and the MessageInfo of
// the message that it is sending.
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

// The receiving probes follow one message on one thread, in this order:
//
//   Shared memory:  ProbeShmArrive, ProbeObtain, ProbeDeserialize
//   RTPS:           ProbeRtpsArrive, ProbeDeserialize
//
// ProbeDeserialize records all of these stages, because only there does the
// fork know the message's seq, and that this process has a reader for it. The
// other probes only remember the time and the channel. ProbeDeserialize records
// nothing on a thread where no probe has named a channel.
void ProbeShmArrive();
void ProbeObtain(uint64_t channel_id);
void ProbeRtpsArrive(uint64_t channel_id);
void ProbeDeserialize(uint64_t seq);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PROBES_H_
