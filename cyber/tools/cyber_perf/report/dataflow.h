#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_DATAFLOW_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_DATAFLOW_H_

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/report/scope.h"
#include "cyber/tools/cyber_perf/report/task_tracker.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// Which tasks were running at the first few hundred events of one kind.
struct TaskPoll {
  int samples = 0;
  std::vector<std::pair<const TaskState*, int>> votes;
};

// One channel in one process.
struct Port {
  // How the sends on a port line up with the dispatches on one of its inputs.
  struct Alternation {
    int64_t dispatches_before = 0;
    // Sends that had exactly one dispatch since the previous send.
    int single = 0;
    double delay_ns = 0;
    bool preceded_first_send = false;
  };

  int process = 0;
  int64_t dispatches = 0;
  int64_t dispatch_ns = kNoStamp;
  TaskPoll senders;
  TaskPoll fetchers;
  std::string channel;
  // In the order of the process's inputs.
  std::vector<Alternation> alternations;
};

// Works out what a trace does not say: which task sends on a channel, which
// channel wakes a task, and so which channels lead to which.
class Dataflow {
 public:
  explicit Dataflow(const TaskTracker& tasks) : tasks_(tasks) {}

  // The result lives as long as this does.
  Port* AddPort(std::string channel, int process);

  void AddTransport(const Event& event, Port* port) {
    if (event.id == kDispatch) {
      ProcessFlow& flow = flows_[port->process];
      if (port->dispatches++ == 0) {
        flow.inputs.push_back(port);
      }
      port->dispatch_ns = event.stamp_ns;
      flow.last_dispatched = port;
    } else if (event.id == kTransmitBegin &&
               port->senders.samples < kMaxSamples) {
      SampleSend(event.stamp_ns, port);
    } else if ((event.id == kFetch || event.id == kCallback) &&
               port->fetchers.samples < kMaxSamples) {
      Sample(port->process, &port->fetchers);
    }
  }

  void AddNotify(int64_t stamp_ns, const TaskState& task);

  // The task that a poll points to, or null. Of equals, one that is named as a
  // reader of `input` wins. Any one task of Async's pool stands for them all.
  static const TaskState* Elect(const TaskPoll& poll, absl::string_view input);

  static bool IsPoolTask(const TaskState& task);

  // Cyber RT names a reader's task <node>_<channel>.
  static bool IsNamedAsReader(const TaskState& task, absl::string_view channel);

  // Whether the task runs for each message on `input`, and not on a timer.
  bool IsDrivenBy(const TaskState& task, const Port& input) const;

  // The longest paths along which channels lead to one another, a few at most.
  std::vector<std::vector<std::string>> SuggestChains() const;

 private:
  static constexpr int kMaxSamples = 512;

  struct ProcessFlow {
    std::vector<const Port*> inputs;
    const Port* last_dispatched = nullptr;
  };

  // Which ports had just dispatched at a task's first wake-ups.
  struct WakePoll {
    int samples = 0;
    std::vector<std::pair<const Port*, int>> votes;
  };

  void Sample(int process, TaskPoll* poll) const;
  void SampleSend(int64_t stamp_ns, Port* port) const;
  bool Wakes(const Port& input, const TaskState& task) const;
  std::vector<const Port*> InputsOf(const Port& output) const;

  const TaskTracker& tasks_;
  std::deque<Port> ports_;
  // By process.
  std::vector<ProcessFlow> flows_;
  std::unordered_map<const TaskState*, WakePoll> wakes_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_DATAFLOW_H_
