#ifndef CYBER_EXAMPLES_PIPELINE_CHANNEL_H_
#define CYBER_EXAMPLES_PIPELINE_CHANNEL_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "cyber/base/bounded_queue.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/examples/pipeline/driving.h"

namespace apollo {
namespace cyber {
namespace examples {

// Models Cyber RT's path from one writer to one reader. It records every
// transport stage and scheduler event at the point where Cyber RT has it:
//
//   Write() --wire--> dispatcher thread --inbox--> reader thread --> callback
class Channel {
 public:
  using Callback = std::function<void(const Points&)>;

  // The reader's task is named as in Cyber RT: <reader_node>_<name>.
  Channel(const std::string& name, const std::string& reader_node,
          Callback callback);

  // Returns when every message written has been through the callback.
  ~Channel();

  // Only one thread may write at a time. Waits while the reader is far behind.
  void Write(const Points& points);

 private:
  struct Packet {
    uint64_t seq = 0;
    std::vector<char> bytes;
  };
  struct Message {
    uint64_t seq = 0;
    Points points;
  };

  void Dispatch();
  void Read();
  void Record(event::TransPerf stage, uint64_t seq) const;

  const uint64_t channel_id_;
  const uint64_t task_id_;
  const Callback callback_;
  uint64_t last_seq_ = 0;
  // An empty element tells the receiving thread to end.
  base::BoundedQueue<std::optional<Packet>> wire_;
  base::BoundedQueue<std::optional<Message>> inbox_;
  std::thread dispatcher_;
  std::thread reader_;
};

// Records an event of a task that is not pinned to a processor.
void RecordTask(event::SchedPerf what, uint64_t task_id,
                event::TaskState state = event::TaskState::NOT_GIVEN);

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_CHANNEL_H_
