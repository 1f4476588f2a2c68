#include "cyber/benchmarks/load.h"
#include "cyber/benchmarks/recorder/caller.h"
#include "cyber/event/perf_event_cache.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

using event::PerfEventCache;

class OurCaller : public CallerOf<OurCaller> {
 public:
  OurCaller() : lines_before_(FlushAndCountLines()) {}

  __attribute__((always_inline)) void Record(Channel channel,
                                             uint64_t seq) const {
    PerfEventCache::Instance()->AddTransportEvent(event::TransPerf::SEND,
                                                  channel.id, seq);
  }

  bool HasRecorded(uint64_t calls) override {
    return FlushAndCountLines() - lines_before_ == calls;
  }

 private:
  static uint64_t FlushAndCountLines() {
    PerfEventCache* const cache = PerfEventCache::Instance();
    // A forked child has no trace before this.
    cache->SetRecording(true);
    cache->Flush();
    return CountLines(cache->PerfFile());
  }

  const uint64_t lines_before_;
};

}  // namespace

std::unique_ptr<Caller> NewOurCaller() { return std::make_unique<OurCaller>(); }

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
