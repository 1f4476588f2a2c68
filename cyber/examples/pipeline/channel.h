#ifndef CYBER_EXAMPLES_PIPELINE_CHANNEL_H_
#define CYBER_EXAMPLES_PIPELINE_CHANNEL_H_

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cyber/event/perf_flow.h"
#include "cyber/examples/pipeline/driving.h"
#include "cyber/examples/pipeline/reader.h"
#include "cyber/examples/pipeline/worker.h"

namespace apollo {
namespace cyber {
namespace examples {

// Models Cyber RT's path from one writer to its readers. It records every
// transport stage at the point where Cyber RT has it:
//
//   Write() --> dispatcher thread --> each Reader, and Latest()
class Channel {
 public:
  // The destructor returns when every message written has reached the readers,
  // and they have emptied their queues.
  explicit Channel(const std::string& name,
                   const std::vector<Reader::Options>& readers = {});

  // Returns the message's seq. Only one thread may write at a time. Waits while
  // a reader that loses nothing is far behind.
  uint64_t Write(const Points& points);

  // Returns when the message with this seq has arrived. Thread-safe.
  void WaitFor(uint64_t seq) const;

  // Returns the newest message, or null before the first. It becomes a cause of
  // what the caller writes next. Thread-safe.
  std::shared_ptr<const Points> Latest() const;

 private:
  void Dispatch(const event::MessageId& id, const std::vector<char>& bytes);

  event::MessageId last_written_;
  std::deque<Reader> readers_;
  mutable std::mutex latest_mutex_;
  mutable std::condition_variable has_arrived_;
  Message latest_;
  // It is the last member, so that it finishes while the others still exist.
  Worker dispatcher_;
};

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_CHANNEL_H_
