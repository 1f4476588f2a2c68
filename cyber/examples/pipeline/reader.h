#ifndef CYBER_EXAMPLES_PIPELINE_READER_H_
#define CYBER_EXAMPLES_PIPELINE_READER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "cyber/base/bounded_queue.h"
#include "cyber/event/perf_flow.h"
#include "cyber/examples/pipeline/driving.h"

namespace apollo {
namespace cyber {
namespace examples {

struct Message {
  event::MessageId id = {};
  std::shared_ptr<const Points> points;
};

// Models one reader of Cyber RT: a queue, and a task that calls a function for
// each message in it.
class Reader {
 public:
  // What Deliver() does when the reader has fallen behind.
  enum class WhenBehind {
    kWait,       // It waits for room in a queue of 16.
    kOverwrite,  // It replaces the one message that is queued, as Cyber RT
                 // does.
  };

  struct Options {
    std::string node;
    std::function<void(const Points&)> callback;
    WhenBehind when_behind = WhenBehind::kWait;
  };

  // The task is named as in Cyber RT: <node>_<channel>.
  Reader(const std::string& channel, Options options);

  // Returns when every queued message has been through the callback.
  ~Reader();

  // Only one thread may deliver at a time.
  void Deliver(const Message& message);

 private:
  void Run();

  const Options options_;
  const uint64_t task_id_;
  // An empty element tells the thread to end.
  base::BoundedQueue<std::optional<Message>> inbox_;
  std::thread thread_;
};

// Records an event of a task that is not pinned to a processor.
void RecordTask(event::SchedPerf what, uint64_t task_id,
                event::TaskState state = event::TaskState::NOT_GIVEN);

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_READER_H_
