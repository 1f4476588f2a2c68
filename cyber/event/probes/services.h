#ifndef CYBER_EVENT_PROBES_SERVICES_H_
#define CYBER_EVENT_PROBES_SERVICES_H_

// The probes of a service call, in the order in which it passes them:
//
//   Client:  ProbeTransmit, ProbeResponseCallback
//   Server:  ProbeRequest, HandlerScope, ProbeRespond
//   Client:  ProbeResponse, and ProbeUse if the caller waits
//
// A response has the writer id and the seq of its request. A `Role` is the
// fork's RoleAttributes, and an `Info` its MessageInfo.

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "cyber/event/perf_flow.h"
#include "cyber/event/perf_span.h"
#include "cyber/event/probes/messages.h"

namespace apollo {
namespace cyber {
namespace event {

namespace probe_internal {

// The fork addresses a response by putting the client's Identity in spare_id.
template <typename Info>
MessageId ResponseIdFrom(uint64_t channel_id, const Info& info) {
  return {channel_id, info.spare_id().HashValue(), info.seq_num()};
}

}  // namespace probe_internal

// Makes an asynchronous request's `callback` run with the causes that are
// current now, and with the response.
template <typename Future>
void ProbeResponseCallback(std::function<void(Future)>* callback) {
  if (IsTracingFlow() && *callback != nullptr) {
    *callback = WithCauses([inner = std::move(*callback)](Future response) {
      TraceUseOf(response.get());
      inner(std::move(response));
    });
  }
}

// Records the DISPATCH of a request.
template <typename Role, typename Info>
void ProbeRequest(const Role& server, const Info& info) {
  if (IsTracingFlow()) {
    probe_internal::DispatchOnce(
        probe_internal::IdFrom(server.channel_id(), info));
  }
}

// Records the handling of a request as a callback of the reader
// `<node>_<request channel>`.
class HandlerScope {
 public:
  template <typename Role, typename Info>
  HandlerScope(const Role& server, const Info& info)
      : scope_(IsTracingFlow()
                   ? TaskIdOf(server.node_name() + "_" + server.channel_name())
                   : 0,
               probe_internal::IdFrom(server.channel_id(), info)) {}

 private:
  const CallbackScope scope_;
};

// Records the TRANSMIT_BEGIN of a response.
template <typename Role, typename Info>
void ProbeRespond(const Role& server, const Info& info) {
  if (IsTracingFlow()) {
    TraceSend(probe_internal::ResponseIdFrom(server.channel_id(), info));
  }
}

// Records the DISPATCH of a response, whichever client it is for, and calls
// `handler` with it. Within one process that may happen on the server's thread,
// so the handler is fresh work.
template <typename Role, typename Handler, typename Response, typename Info>
void ProbeResponse(const Role& client, const Handler& handler,
                   const std::shared_ptr<Response>& response,
                   const Info& info) {
  const WorkScope scope(0);
  if (!IsTracingFlow()) {
    handler(response, info);
    return;
  }
  const MessageId id =
      probe_internal::ResponseIdFrom(client.channel_id(), info);
  probe_internal::DispatchOnce(id);
  TraceUse(id);
  handler(WithId(response, id), info);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PROBES_SERVICES_H_
