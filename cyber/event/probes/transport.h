#ifndef CYBER_EVENT_PROBES_TRANSPORT_H_
#define CYBER_EVENT_PROBES_TRANSPORT_H_

// The probes that record the stages between a send and its dispatch.

#include <cstdint>

#include "cyber/event/perf_event_cache.h"

namespace apollo {
namespace cyber {
namespace event {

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

#endif  // CYBER_EVENT_PROBES_TRANSPORT_H_
