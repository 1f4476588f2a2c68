#include "cyber/tools/cyber_perf/pairing/context.h"

#include <algorithm>

#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

namespace apollo::cyber::perf {

// Rules add up to two horizons to a stamp, which must not overflow.
PairingContext::PairingContext(int64_t wanted_horizon_ns)
    : horizon_ns(std::clamp<int64_t>(wanted_horizon_ns, 1, kMaxStampNs / 4)) {}

void PairingContext::SetProcesses(const Catalog& catalog, Growth growth) {
  processes.clear();
  for (const TraceProcess& process : catalog.processes()) {
    const int64_t end_ns = growth == Growth::kNone
                               ? SpanOnTimeline(process.parts.back()).end_ns
                               : kMaxStampNs;
    processes.push_back({BlindSpans(process), end_ns});
  }
}

}  // namespace apollo::cyber::perf
