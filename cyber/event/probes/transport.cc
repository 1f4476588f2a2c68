#include "cyber/event/probes/transport.h"

#include <utility>

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

// What the probes have learnt about the message that a thread is delivering.
// A field is zero while its value is unknown, and a time also once it has been
// recorded.
struct Delivery {
  uint64_t channel_id;
  uint64_t arrived_ns;
  uint64_t obtained_ns;
};

thread_local Delivery delivery;

// Returns 0, without reading the clock, unless transport events are recorded.
uint64_t NowIfRecording() {
  return PerfEventCache::Instance()->IsRecording(EventType::TRANS_EVENT)
             ? Time::Now().ToNanosecond()
             : 0;
}

}  // namespace

void ProbeShmArrive() { delivery = {0, NowIfRecording(), 0}; }

void ProbeObtain(uint64_t channel_id) {
  delivery = {channel_id, delivery.arrived_ns, NowIfRecording()};
}

void ProbeRtpsArrive(uint64_t channel_id) {
  delivery = {channel_id, NowIfRecording(), 0};
}

void ProbeDeserialize(uint64_t seq) {
  const uint64_t channel_id = delivery.channel_id;
  if (channel_id == 0) {
    return;
  }
  PerfEventCache* cache = PerfEventCache::Instance();
  // This probe runs once for each type that the message is parsed into.
  // Clearing the times makes only the first call record the earlier stages.
  if (const uint64_t stamp = std::exchange(delivery.arrived_ns, 0)) {
    cache->AddTransportEvent(TransPerf::MESSAGE_ARRIVE, channel_id, seq, stamp);
  }
  if (const uint64_t stamp = std::exchange(delivery.obtained_ns, 0)) {
    cache->AddTransportEvent(TransPerf::OBTAIN, channel_id, seq, stamp);
  }
  cache->AddTransportEvent(TransPerf::DESERIALIZE, channel_id, seq);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
