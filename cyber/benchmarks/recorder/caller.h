#ifndef CYBER_BENCHMARKS_RECORDER_CALLER_H_
#define CYBER_BENCHMARKS_RECORDER_CALLER_H_

// Each of the fastest tracers is compiled apart, behind this interface. The
// timed calls are inside its methods, so no figure includes a virtual call.

#include <cstdint>
#include <memory>

#include "cyber/benchmarks/harness_core.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

struct Channel {
  uint64_t id;       // It comes from GlobalData::RegisterChannel().
  const char* name;  // It stays valid until the process ends.
};

// Records a time, a channel and a seq at each call. Use it from one thread.
class Caller {
 public:
  static constexpr int kBatch = 1000;
  // A message passes about this many stages in one thread.
  static constexpr int kFew = 4;

  virtual ~Caller() = default;

  // These make kBatch or kFew calls, and return the nanoseconds of one.
  virtual double TimeBatch(Channel channel) = 0;
  virtual double TimeFew(Channel channel) = 0;

  // Waits for the tracer's consumer, and returns whether it has got exactly
  // `calls` events.
  virtual bool HasRecorded(uint64_t calls) = 0;
};

// Implements the timing for a `Tracer` that has Record(channel, seq).
template <typename Tracer>
class CallerOf : public Caller {
 public:
  double TimeBatch(Channel channel) final { return Time<kBatch>(channel); }
  double TimeFew(Channel channel) final { return Time<kFew>(channel); }

 private:
  template <int kCalls>
  double Time(Channel channel) {
    const Tracer& tracer = static_cast<const Tracer&>(*this);
    // The code that reads the clock must not be cold, unlike the tracer's.
    Keep(MonotonicNanoseconds());
    return NanosecondsPerCall(
        kCalls, [&](uint64_t seq) __attribute__((always_inline)) {
          tracer.Record(channel, seq);
        });
  }
};

std::unique_ptr<Caller> NewOurCaller();
std::unique_ptr<Caller> NewQuillCaller();

// This is in a library of its own, which LoadTracyCaller() loads. The client
// must be listening on `port` of 127.0.0.1.
extern "C" Caller* NewTracyCaller(uint16_t port);

// Call this at most once in a process, which must then end with _exit().
std::unique_ptr<Caller> LoadTracyCaller();

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_RECORDER_CALLER_H_
