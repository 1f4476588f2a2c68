#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_CONTEXT_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_CONTEXT_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/blind_spans.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"

namespace apollo::cyber::perf {

constexpr int64_t kDefaultHorizonNs = 5'000'000'000;

// What all the rules of pairing go by, besides the events.
struct PairingContext {
  struct ProcessLife {
    BlindSpans blind;
    // The time of its last event, or kMaxStampNs while its trace may grow.
    int64_t end_ns;
  };

  explicit PairingContext(int64_t wanted_horizon_ns);

  // Must be called before pairing begins, and whenever the catalog has changed.
  void SetProcesses(const Catalog& catalog, Growth growth);

  // Returns whether no event of the process can be missing from `span`.
  bool IsSeen(int process, TimeSpan span) const {
    return !processes[process].blind.Overlap(span);
  }

  // Events that lie further apart than this are never paired.
  const int64_t horizon_ns;
  std::vector<ProcessLife> processes;
};

// To settle an event is to decide what it pairs with, and to stop holding it.
// The mode says how long an event is held in case a better partner follows.
enum class SettleMode {
  kAfterHorizon,
  kSaveMemory,  // A complete message goes once it is far behind the newest.
  kLive,        // A message goes as soon as it is complete.
  kEndOfTrace,  // Nothing is held any longer.
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_CONTEXT_H_
