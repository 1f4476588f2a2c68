#include "cyber/tools/cyber_perf/pairing/service_pairer.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "cyber/tools/cyber_perf/pairing/receipt_queue.h"

namespace apollo::cyber::perf {

constexpr char kRequestSuffix[] = "__SRV__REQUEST";

std::string ServiceChannel::RequestsOf(absl::string_view service) {
  return absl::StrCat(service, kRequestSuffix);
}

std::optional<ServiceChannel> ServiceChannel::Parse(absl::string_view channel) {
  if (absl::ConsumeSuffix(&channel, kRequestSuffix)) {
    return ServiceChannel{channel, true};
  }
  if (absl::ConsumeSuffix(&channel, "__SRV__RESPONSE")) {
    return ServiceChannel{channel, false};
  }
  return std::nullopt;
}

void ServicePairer::AddRequest(const fact::Send& request,
                               absl::string_view task, uint32_t thread) {
  OpenCall& call = calls_.Extend(request.seq);
  call.writer = request.writer;
  call.fact = {service_, request, std::nullopt, task, thread};
}

void ServicePairer::AddResponse(MessageKey message, int64_t dispatch_ns) {
  ForEachOf(message, calls_, [&](int64_t index) {
    fact::ServiceCall& call = calls_[index].fact;
    if (call.answered_ns ||
        dispatch_ns - call.request.sent_ns > context_.horizon_ns) {
      return true;
    }
    call.answered_ns = dispatch_ns;
    sinks_.Publish(call);
    return false;
  });
}

void ServicePairer::Settle(int64_t now_ns, SettleMode mode) {
  const Coverage& coverage = context_.coverage;
  for (; !calls_.empty(); calls_.PopFront()) {
    const fact::ServiceCall& call = calls_.front().fact;
    const fact::Send& request = call.request;
    if (call.answered_ns) {
      continue;
    }
    if (mode != SettleMode::kEndOfTrace &&
        std::abs(now_ns - request.sent_ns) <= context_.horizon_ns) {
      return;
    }
    // The client may have left, or gone unrecorded, before the response came.
    const TimeSpan wait =
        TimeSpan{request.sent_ns, request.sent_ns + context_.horizon_ns}.Within(
            coverage.LifeOf(request.process).span);
    if (wait.length_ns() >=
            std::min(context_.horizon_ns,
                     coverage.RecordingOf(request.process).moment_ns) &&
        coverage.IsWhole(request.process, wait)) {
      sinks_.Publish(call);
    }
  }
}

}  // namespace apollo::cyber::perf
