#include "cyber/event/probes.h"

#include <utility>

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

// The message that this thread is delivering. Zero stands for not known.
struct Delivery {
  uint64_t channel_id;
  uint64_t arrived_ns;
  uint64_t obtained_ns;
};

thread_local Delivery delivery;

// Reads no clock while tracing is off.
uint64_t Now() {
  return PerfEventCache::Instance()->IsRecording(EventType::TRANS_EVENT)
             ? Time::Now().ToNanosecond()
             : 0;
}

}  // namespace

void ProbeShmArrive() { delivery = {0, Now(), 0}; }

void ProbeObtain(uint64_t channel_id) {
  delivery = {channel_id, delivery.arrived_ns, Now()};
}

void ProbeRtpsArrive(uint64_t channel_id) { delivery = {channel_id, Now(), 0}; }

void ProbeDeserialize(uint64_t seq) {
  const uint64_t channel_id = delivery.channel_id;
  if (channel_id == 0) {
    return;
  }
  PerfEventCache* cache = PerfEventCache::Instance();
  // A message that is parsed into several types has still arrived once.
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
