#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_DATAFLOW_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_DATAFLOW_H_

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/task_pairer.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// Counts how often each candidate was present at the first few hundred events
// of some kind, such as which tasks were running at a channel's sends.
template <typename Candidate>
struct Sightings {
  struct Count {
    const Candidate* candidate;
    int present = 0;
    // For a task: how often the event came in the last fifth of its run.
    int near_end = 0;
  };

  bool is_full() const { return samples == 512; }

  int samples = 0;
  std::vector<Count> counts;
};

// One channel in one process.
struct Port {
  // How the sends on a port line up with the dispatches on one of its inputs.
  struct Alternation {
    // The low bits of the input's dispatches at the previous send.
    uint32_t dispatches_before = 0;
    // The input's place among those of the process.
    uint16_t input = 0;
    // The sends that had exactly one dispatch since the previous send, and the
    // sum of their times since that dispatch.
    uint16_t in_step = 0;
    double delay_ns = 0;
  };

  int process = 0;
  int64_t dispatches = 0;
  int64_t dispatch_ns = kNoStamp;
  int64_t sends = 0;
  Sightings<TracedTask> at_sends;
  Sightings<TracedTask> at_fetches;
  absl::string_view channel;
  // So many of the process's inputs were known at the last sampled send.
  size_t known_inputs = 0;
  // These are for the other inputs that preceded the first send. When the
  // sampling ends, at most the nearest is left.
  std::vector<Alternation> alternations;
};

// Returns whether the task is one of those that run the work of cyber::Async.
bool IsPoolTask(const TracedTask& task);

// Cyber RT names a reader's task <node>_<channel>.
bool IsNamedAsReader(const TracedTask& task, absl::string_view channel);

// Estimates what a trace does not say: which task sends on a channel, which
// channel wakes a task, and so which channels lead to which.
class Dataflow {
 public:
  Dataflow(const TaskPairer& tasks, const EventExtent& events)
      : tasks_(tasks), events_(events) {}

  // The result lives as long as this does, and so must `channel`.
  Port* AddPort(absl::string_view channel, int process);

  void AddStage(const Event& event, Port* port) {
    const TransPerf stage = event.stage();
    if (stage == TransPerf::DISPATCH) {
      ProcessInputs& inputs = inputs_by_process_[port->process];
      if (port->dispatches++ == 0) {
        inputs.ports.push_back(port);
      }
      port->dispatch_ns = event.stamp_ns;
      inputs.last_dispatched = port;
    } else if (stage == TransPerf::TRANSMIT_BEGIN) {
      ++port->sends;
      if (!port->at_sends.is_full()) {
        SampleSend(event.stamp_ns, port);
      }
    } else if ((stage == TransPerf::FETCH || stage == TransPerf::CALLBACK) &&
               !port->at_fetches.is_full()) {
      SampleRunningTasks(port->process, kNoStamp, &port->at_fetches);
    }
  }

  void AddWakeUp(int64_t stamp_ns, const TracedTask& task);

  void AddRunEnd(int64_t stamp_ns, const TracedTask& task) {
    if (task.id < sends_in_run_.size() && !sends_in_run_[task.id].empty()) {
      CountSendsNearEnd(stamp_ns, task);
    }
  }

  // Frees what only further events would need. None may follow.
  void Finish();

  // These return the task that makes a port's sends, or its fetches. It is null
  // unless one was running at nearly all of them, and for a sender, unless that
  // is more than chance. Any one task of the pool stands for them all. Among
  // equals, a reader of `input` wins.
  const TracedTask* SenderOf(const Port& output, const Port* input) const;
  const TracedTask* FetcherOf(const Port& input) const;

  // Returns whether the process's scheduler records its tasks.
  bool HasSchedulerEvents(int process) const;
  const std::vector<const TracedTask*>& Running(int process) const {
    return tasks_.TasksOf(process).running;
  }

  // Returns whether the task runs for each message on `input`, not on a timer.
  bool IsDrivenBy(const TracedTask& task, const Port& input) const;

  std::vector<fact::Edge> Edges() const;
  // Returns whether those lead from `input` to another input of its process,
  // other than through `output`.
  bool LeadsToAnotherInput(const Port& input, const Port& output) const;

 private:
  struct ProcessInputs {
    std::vector<const Port*> ports;
    const Port* last_dispatched = nullptr;
  };

  // A sampled send in a run that has not ended yet.
  struct SendInRun {
    Sightings<TracedTask>* sightings;
    size_t count;
    TimeSpan from_run_to_send;
  };

  // `sent_ns` is kNoStamp unless the event is a send.
  void SampleRunningTasks(int process, int64_t sent_ns,
                          Sightings<TracedTask>* sightings);
  void SampleSend(int64_t stamp_ns, Port* port);
  void CountSendsNearEnd(int64_t end_ns, const TracedTask& task);
  // Returns the part of the time since its first run that it has been running.
  double BusyShare(const TracedTask& task) const;
  bool Wakes(const Port& input, const TracedTask& task) const;
  void AddEdgesTo(const Port& output, std::vector<fact::Edge>* edges) const;

  const TaskPairer& tasks_;
  const EventExtent& events_;
  std::deque<Port> ports_;
  std::vector<ProcessInputs> inputs_by_process_;
  // These two are by TaskId. The first has the ports that had just dispatched
  // when the task was woken.
  std::vector<Sightings<Port>> at_wake_ups_;
  std::vector<std::vector<SendInRun>> sends_in_run_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_DATAFLOW_H_
