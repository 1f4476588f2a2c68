#include "cyber/examples/pipeline/reader.h"

#include <utility>

#include "cyber/event/perf_span.h"

namespace apollo {
namespace cyber {
namespace examples {

using event::SchedPerf;
using event::TaskState;

Reader::Reader(const std::string& channel, Options options)
    : options_(std::move(options)),
      task_id_(event::TaskIdOf(options_.node + "_" + channel)),
      own_processor_(options_.processor == nullptr
                         ? std::make_unique<Processor>(kAnyProcessor)
                         : nullptr),
      processor_(own_processor_ ? *own_processor_ : *options_.processor) {
  Record(SchedPerf::RT_CREATE);
}

Reader::~Reader() { processor_.thread.Finish(); }

void Reader::Deliver(const Message& message) {
  Record(SchedPerf::NOTIFY_IN);
  if (Push(message)) {
    processor_.thread.Post([this] { RunOnce(); });
  }
}

bool Reader::Push(const Message& message) {
  const std::lock_guard lock(inbox_mutex_);
  if (options_.when_behind == WhenBehind::kOverwrite && !inbox_.empty()) {
    // Nothing is recorded for an overwritten message. The analyser counts it as
    // skipped, because it was dispatched and a later one got the callback.
    inbox_.back() = message;
    return false;
  }
  inbox_.push_back(message);
  return true;
}

Message Reader::Pop() {
  const std::lock_guard lock(inbox_mutex_);
  Message oldest = std::move(inbox_.front());
  inbox_.pop_front();
  return oldest;
}

bool Reader::IsEmpty() {
  const std::lock_guard lock(inbox_mutex_);
  return inbox_.empty();
}

void Reader::RunOnce() {
  // The recorder measures how the time between the two swaps divides.
  const auto swap_in = [this] {
    Record(SchedPerf::NEXT_RT);
    event::TraceSwapIn(task_id_, processor_.number);
  };
  swap_in();
  {
    const Message message = Pop();
    const event::CallbackScope scope(task_id_, message.id);
    options_.callback(*message.points);
  }
  event::TraceSwapOut(task_id_, processor_.number, TaskState::READY);
  // As in Cyber RT, the task runs once more, finds no message, and then waits.
  if (IsEmpty()) {
    swap_in();
    event::TraceSwapOut(task_id_, processor_.number, TaskState::DATA_WAIT);
  }
}

void Reader::Record(SchedPerf step) const {
  event::PerfEventCache::Instance()->AddSchedEvent(step, task_id_,
                                                   processor_.number);
}

}  // namespace examples
}  // namespace cyber
}  // namespace apollo
