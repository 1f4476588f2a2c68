#include "cyber/examples/pipeline/reader.h"

#include <utility>

namespace apollo {
namespace cyber {
namespace examples {

using event::SchedPerf;
using event::TaskState;

Reader::Reader(const std::string& channel, Options options)
    : options_(std::move(options)),
      task_id_(event::TaskIdOf(options_.node + "_" + channel)) {
  inbox_.Init(options_.when_behind == WhenBehind::kWait ? 16 : 1,
              new base::BlockWaitStrategy());
  RecordTask(SchedPerf::RT_CREATE, task_id_);
  thread_ = std::thread(&Reader::Run, this);
}

Reader::~Reader() {
  inbox_.WaitEnqueue(std::nullopt);
  thread_.join();
}

void Reader::Deliver(const Message& message) {
  RecordTask(SchedPerf::NOTIFY_IN, task_id_);
  if (options_.when_behind == WhenBehind::kWait) {
    inbox_.WaitEnqueue(message);
    return;
  }
  // Nothing is recorded for an overwritten message. The analyser counts it as
  // skipped, because it was dispatched and a later one got the callback.
  for (std::optional<Message> oldest; !inbox_.Enqueue(message);) {
    inbox_.Dequeue(&oldest);
  }
}

void Reader::Run() {
  const auto swap_in = [this] {
    RecordTask(SchedPerf::NEXT_RT, task_id_);
    RecordTask(SchedPerf::SWAP_IN, task_id_, TaskState::READY);
  };
  for (std::optional<Message> message;
       inbox_.WaitDequeue(&message) && message;) {
    swap_in();
    {
      const event::CallbackScope scope(task_id_, message->id);
      options_.callback(*message->points);
    }
    RecordTask(SchedPerf::SWAP_OUT, task_id_, TaskState::READY);
    // As in Cyber RT, the task runs once more, finds no message, and then
    // waits.
    if (inbox_.Empty()) {
      swap_in();
      RecordTask(SchedPerf::SWAP_OUT, task_id_, TaskState::DATA_WAIT);
    }
  }
}

void RecordTask(SchedPerf what, uint64_t task_id, TaskState state) {
  event::PerfEventCache::Instance()->AddSchedEvent(
      what, task_id, /*proc_id=*/-1, static_cast<int>(state));
}

}  // namespace examples
}  // namespace cyber
}  // namespace apollo
