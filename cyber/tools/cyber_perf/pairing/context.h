#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_CONTEXT_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_CONTEXT_H_

#include <cstdint>

#include "cyber/tools/cyber_perf/pairing/coverage.h"
#include "cyber/tools/cyber_perf/trace/event_extent.h"

namespace apollo::cyber::perf {

constexpr int64_t kDefaultHorizonNs = 5'000'000'000;

// What all the rules of pairing go by, besides the event at hand.
struct PairingContext {
  // Rules add up to two horizons to a stamp, which must not overflow.
  static constexpr int64_t kMaxHorizonNs = kMaxStampNs / 4;

  // Events that lie further apart than this are never paired.
  const int64_t horizon_ns;
  const Coverage& coverage;
  // It has had the whole batch that is being paired.
  const EventExtent& events;
};

// To save memory, a channel settles what is this many messages behind.
constexpr int64_t kMessagesKept = 512;

// In a live trace, one process's events may reach the disk this much after
// another's.
constexpr int64_t kLiveLagNs = 200'000'000;

// A process that reads a channel as several types dispatches each message again
// within this time.
constexpr int64_t kRedispatchNs = 1'000'000'000;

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
