#ifndef CYBER_EXAMPLES_PIPELINE_READER_H_
#define CYBER_EXAMPLES_PIPELINE_READER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "cyber/event/perf_flow.h"
#include "cyber/examples/pipeline/driving.h"
#include "cyber/examples/pipeline/worker.h"

namespace apollo {
namespace cyber {
namespace examples {

struct Message {
  event::MessageId id = {};
  std::shared_ptr<const Points> points;
};

// A trace gives this as the processor of a task that is not pinned to one.
constexpr int kAnyProcessor = -1;

// Models a thread of Cyber RT's scheduler. Its tasks run one at a time.
struct Processor {
  explicit Processor(int id) : number(id) {}

  const int number;
  Worker thread;
};

// Models one reader of Cyber RT: a queue, and a task that calls a function for
// each message in it.
class Reader {
 public:
  // What Deliver() does when the reader has fallen behind.
  enum class WhenBehind {
    kWait,       // It waits for room in its processor's queue.
    kOverwrite,  // It replaces the one message that is queued, as Cyber RT
                 // does.
  };

  struct Options {
    std::string node;
    std::function<void(const Points&)> callback;
    // The processor that the task is pinned to, which must outlive the reader.
    // With null, the task gets a thread of its own.
    Processor* processor = nullptr;
    WhenBehind when_behind = WhenBehind::kWait;
  };

  // The task is named as in Cyber RT: <node>_<channel>.
  Reader(const std::string& channel, Options options);

  // Returns when every queued message has been through the callback.
  ~Reader();

  // Only one thread may deliver at a time.
  void Deliver(const Message& message);

 private:
  // Returns false if the message replaced another.
  bool Push(const Message& message);
  Message Pop();
  bool IsEmpty();

  void RunOnce();
  void Record(event::SchedPerf step) const;

  const Options options_;
  const uint64_t task_id_;
  const std::unique_ptr<Processor> own_processor_;
  Processor& processor_;
  std::mutex inbox_mutex_;
  std::deque<Message> inbox_;
};

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_READER_H_
