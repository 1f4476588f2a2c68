#ifndef CYBER_TIME_TESTING_FAKE_SOURCE_H_
#define CYBER_TIME_TESTING_FAKE_SOURCE_H_

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "cyber/time/time_source.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// Gives monotonic time that passes only in Advance() and Wait().
class FakeSource final : public TimeSource {
 public:
  Time Now() const { return Time(nanos_.load()); }
  void Advance(Duration step) { nanos_ += step.ToNanosecond(); }

  Reading Read() override {
    Advance(read_cost);
    return {Now(), false, {}};
  }
  bool Wait(const Reading& /*last*/, Time deadline) override {
    last_wait = deadline;
    nanos_ = std::max(Now(), deadline + oversleep).ToNanosecond();
    return true;
  }

  // Each Read() takes `read_cost`, and each Wait() ends `oversleep` late.
  Duration read_cost;
  Duration oversleep;
  Time last_wait;

 private:
  std::atomic<uint64_t> nanos_{0};
};

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_TESTING_FAKE_SOURCE_H_
