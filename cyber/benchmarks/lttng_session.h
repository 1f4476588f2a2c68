#ifndef CYBER_BENCHMARKS_LTTNG_SESSION_H_
#define CYBER_BENCHMARKS_LTTNG_SESSION_H_

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>

#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

// Records this program's LTTng-UST tracepoints, with a session daemon of its
// own and 32 MiB of buffer for each core.
class LttngSession {
 public:
  // `events` names the tracepoints, as `lttng enable-event` does. `is_enabled`
  // says whether one of them is on.
  LttngSession(const std::string& events,
               const std::function<bool()>& is_enabled);
  ~LttngSession();

  // Waits until the buffer is empty.
  void Drain() const;
  // Returns how many events the trace has. Call it once, last.
  uint64_t Count() const;

 private:
  const test_support::TemporaryDirectory directory_;
  pid_t daemon_;
};

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_LTTNG_SESSION_H_
