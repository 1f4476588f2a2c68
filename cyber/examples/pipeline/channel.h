#ifndef CYBER_EXAMPLES_PIPELINE_CHANNEL_H_
#define CYBER_EXAMPLES_PIPELINE_CHANNEL_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "cyber/base/bounded_queue.h"
#include "cyber/event/perf_flow.h"
#include "cyber/examples/pipeline/driving.h"
#include "cyber/examples/pipeline/reader.h"

namespace apollo {
namespace cyber {
namespace examples {

// Models Cyber RT's path from one writer to its readers. It records every
// transport stage at the point where Cyber RT has it:
//
//   Write() --wire--> dispatcher thread --> each Reader, and Latest()
class Channel {
 public:
  explicit Channel(const std::string& name,
                   const std::vector<Reader::Options>& readers = {});

  // Returns when every message written has reached the readers, and they have
  // emptied their queues.
  ~Channel();

  // Only one thread may write at a time. Waits while a reader that loses
  // nothing is far behind.
  void Write(const Points& points);

  // Returns the newest message, or null before the first. It becomes a cause of
  // what the caller writes next. Thread-safe.
  std::shared_ptr<const Points> Latest() const;

 private:
  struct Packet {
    event::MessageId id = {};
    std::vector<char> bytes;
  };

  void Dispatch();

  event::MessageId last_written_;
  // An empty element tells the dispatcher to end.
  base::BoundedQueue<std::optional<Packet>> wire_;
  std::deque<Reader> readers_;
  mutable std::mutex latest_mutex_;
  Message latest_;
  std::thread dispatcher_;
};

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_CHANNEL_H_
