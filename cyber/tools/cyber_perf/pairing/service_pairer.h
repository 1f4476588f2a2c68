#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_SERVICE_PAIRER_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_SERVICE_PAIRER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/ring.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// Cyber RT gives each service two channels, and names them after it.
struct ServiceChannel {
  // Returns nothing for any other channel. The result points into `channel`.
  static std::optional<ServiceChannel> Parse(absl::string_view channel);
  // Returns the name of the channel on which a service gets its requests.
  static std::string RequestsOf(absl::string_view service);

  absl::string_view service;
  bool has_requests;
};

// Pairs the requests that one process makes to a service with their responses,
// and publishes the calls. A response has the writer id and the seq of its
// request, and reaches every client.
class ServicePairer {
 public:
  // All three arguments must outlive this.
  ServicePairer(absl::string_view service, const PairingContext& context,
                const FactSinks& sinks)
      : service_(service), context_(context), sinks_(sinks) {}

  // `task` and `thread` are as in a ServiceCall.
  void AddRequest(const fact::Send& request, absl::string_view task,
                  uint32_t thread);
  void AddResponse(MessageKey message, int64_t dispatch_ns);
  void Settle(int64_t now_ns, SettleMode mode);

 private:
  struct OpenCall {
    uint64_t seq;
    uint32_t link;
    WriterId writer;
    fact::ServiceCall fact;
  };

  const absl::string_view service_;
  const PairingContext& context_;
  const FactSinks& sinks_;
  SeqRing<OpenCall> calls_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_SERVICE_PAIRER_H_
