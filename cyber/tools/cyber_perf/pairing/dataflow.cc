#include "cyber/tools/cyber_perf/pairing/dataflow.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace apollo::cyber::perf {

namespace {

// These bound the work for each sample. Real processes stay well within them.
constexpr size_t kMaxCandidates = 64;
constexpr size_t kMaxInputs = 128;

// A dispatch wakes its readers within this time.
constexpr int64_t kWakeDelayNs = 1'000'000;

constexpr int kMinSendsForAnEdge = 3;

using TaskCount = Sightings<TracedTask>::Count;

// Returns the place of the candidate's count, if there is room for it.
template <typename Candidate>
std::optional<size_t> Count(const Candidate* candidate,
                            Sightings<Candidate>* sightings) {
  auto& counts = sightings->counts;
  size_t place = 0;
  while (place < counts.size() && counts[place].candidate != candidate) {
    ++place;
  }
  if (place == kMaxCandidates) {
    return std::nullopt;
  }
  if (place == counts.size()) {
    counts.push_back({candidate});
  }
  ++counts[place].present;
  return place;
}

template <typename Predicate>
const TracedTask* LikeliestTask(const Sightings<TracedTask>& sightings,
                                absl::string_view input,
                                Predicate is_credible) {
  // A task that is nearly always running is seen by chance, so the least busy
  // is the likeliest. Spans lie within tasks and within one another, so they
  // come last, and the outermost first.
  const auto rank = [&](const TracedTask& task) {
    const bool is_span = task.runs_on_threads && !task.has_wake_ups;
    return std::make_tuple(!IsNamedAsReader(task, input), is_span,
                           IsPoolTask(task),
                           is_span ? -task.total_run_ns : task.total_run_ns);
  };
  const TracedTask* best = nullptr;
  for (const TaskCount& count : sightings.counts) {
    if (count.present * 10 >= sightings.samples * 9 && is_credible(count) &&
        (best == nullptr || rank(*count.candidate) < rank(*best))) {
      best = count.candidate;
    }
  }
  return best;
}

// Returns the nearest input that alternates with four fifths of the sends.
std::optional<Port::Alternation> NearestAlternation(const Port& output) {
  const auto mean_delay_ns = [](const Port::Alternation& alternation) {
    return alternation.delay_ns / alternation.in_step;
  };
  std::optional<Port::Alternation> nearest;
  for (const Port::Alternation& alternation : output.alternations) {
    if (alternation.in_step * 5 >= output.at_sends.samples * 4 &&
        (!nearest || mean_delay_ns(alternation) < mean_delay_ns(*nearest))) {
      nearest = alternation;
    }
  }
  return nearest;
}

void KeepNearestAlternation(Port* output) {
  std::vector<Port::Alternation> kept;
  if (const auto nearest = NearestAlternation(*output)) {
    kept.push_back(*nearest);
  }
  output->alternations = std::move(kept);
}

}  // namespace

bool IsPoolTask(const TracedTask& task) {
  return fact::IsPoolTaskName(task.name);
}

bool IsNamedAsReader(const TracedTask& task, absl::string_view channel) {
  absl::string_view node = task.name;
  return !channel.empty() && absl::ConsumeSuffix(&node, channel) &&
         absl::EndsWith(node, "_");
}

// A busy task is running at any send. It counts only if the sends end its runs,
// or if the input wakes it and it has about one callback for each send.
const TracedTask* Dataflow::SenderOf(const Port& output,
                                     const Port* input) const {
  const auto is_credible = [&](const TaskCount& count) {
    const TracedTask& task = *count.candidate;
    if (count.near_end * 4 >= count.present * 3) {
      return true;
    }
    if (input == nullptr || !Wakes(*input, task)) {
      return BusyShare(task) <= 0.25;
    }
    return BusyShare(task) <= 0.5 || task.callbacks == 0 ||
           std::abs(task.callbacks - output.sends) <= 1 + output.sends / 10;
  };
  return LikeliestTask(output.at_sends, input != nullptr ? input->channel : "",
                       is_credible);
}

const TracedTask* Dataflow::FetcherOf(const Port& input) const {
  return LikeliestTask(input.at_fetches, input.channel,
                       [](const TaskCount&) { return true; });
}

double Dataflow::BusyShare(const TracedTask& task) const {
  const int64_t now_ns = events_.Of(task.process).span.end_ns;
  const auto busy_ns = [&](const TracedTask& busy) {
    return static_cast<double>(busy.total_run_ns) +
           (busy.open_runs.empty() ? 0 : now_ns - busy.open_runs[0].begin_ns);
  };
  double sum_ns = busy_ns(task);
  if (IsPoolTask(task)) {
    for (const TracedTask* other : tasks_.TasksOf(task.process).all) {
      sum_ns += other != &task && IsPoolTask(*other) ? busy_ns(*other) : 0;
    }
  }
  return sum_ns /
         static_cast<double>(std::max<int64_t>(now_ns - task.first_run_ns, 1));
}

bool Dataflow::HasSchedulerEvents(int process) const {
  return absl::c_any_of(
      tasks_.TasksOf(process).all, [](const TracedTask* task) {
        return task->first_run_ns != kNoStamp && !task->runs_on_threads;
      });
}

Port* Dataflow::AddPort(absl::string_view channel, int process) {
  Port& port = ports_.emplace_back();
  port.channel = channel;
  port.process = process;
  inputs_by_process_.resize(
      std::max<size_t>(inputs_by_process_.size(), process + 1));
  return &port;
}

void Dataflow::AddWakeUp(int64_t stamp_ns, const TracedTask& task) {
  if (static_cast<size_t>(task.process) >= inputs_by_process_.size()) {
    return;
  }
  if (task.id >= at_wake_ups_.size()) {
    at_wake_ups_.resize(task.id + 1);
  }
  Sightings<Port>& sightings = at_wake_ups_[task.id];
  if (sightings.is_full()) {
    return;
  }
  ++sightings.samples;
  const Port* port = inputs_by_process_[task.process].last_dispatched;
  if (port != nullptr && stamp_ns - port->dispatch_ns <= kWakeDelayNs) {
    Count(port, &sightings);
  }
}

void Dataflow::SampleRunningTasks(int process, int64_t sent_ns,
                                  Sightings<TracedTask>* sightings) {
  ++sightings->samples;
  const auto& running = Running(process);
  std::optional<size_t> pool_place;
  for (size_t i = 0; i < std::min(running.size(), kMaxCandidates); ++i) {
    const TracedTask& task = *running[i];
    if (IsPoolTask(task) && !pool_place) {
      const auto& counts = sightings->counts;
      const auto pool = absl::c_find_if(counts, [](const TaskCount& count) {
        return IsPoolTask(*count.candidate);
      });
      pool_place =
          Count(pool != counts.end() ? pool->candidate : &task, sightings);
    }
    const std::optional<size_t> place =
        IsPoolTask(task) ? pool_place : Count(&task, sightings);
    if (place && sent_ns != kNoStamp) {
      sends_in_run_.resize(std::max<size_t>(sends_in_run_.size(), task.id + 1));
      sends_in_run_[task.id].push_back(
          {sightings, *place, {task.open_runs.back().begin_ns, sent_ns}});
    }
  }
}

void Dataflow::CountSendsNearEnd(int64_t end_ns, const TracedTask& task) {
  for (const SendInRun& send : std::exchange(sends_in_run_[task.id], {})) {
    const TimeSpan before = send.from_run_to_send;
    send.sightings->counts[send.count].near_end +=
        end_ns - before.end_ns <= before.length_ns() / 4 ? 1 : 0;
  }
}

void Dataflow::SampleSend(int64_t stamp_ns, Port* port) {
  SampleRunningTasks(port->process, stamp_ns, &port->at_sends);
  const auto& inputs = inputs_by_process_[port->process].ports;
  port->known_inputs = std::min(inputs.size(), kMaxInputs);
  if (port->at_sends.samples == 1) {
    port->alternations.reserve(port->known_inputs);
    for (size_t i = 0; i < port->known_inputs; ++i) {
      if (inputs[i] != port) {
        port->alternations.emplace_back().input = static_cast<uint16_t>(i);
      }
    }
  }
  for (Port::Alternation& alternation : port->alternations) {
    const Port& input = *inputs[alternation.input];
    const auto dispatches = static_cast<uint32_t>(input.dispatches);
    if (dispatches == alternation.dispatches_before + 1) {
      ++alternation.in_step;
      alternation.delay_ns += static_cast<double>(stamp_ns - input.dispatch_ns);
    }
    alternation.dispatches_before = dispatches;
  }
  if (port->at_sends.is_full()) {
    KeepNearestAlternation(port);
  }
}

void Dataflow::Finish() {
  for (Port& port : ports_) {
    KeepNearestAlternation(&port);
  }
}

bool Dataflow::Wakes(const Port& input, const TracedTask& task) const {
  if (task.runs_on_threads || IsPoolTask(task)) {
    return false;
  }
  if (IsNamedAsReader(task, input.channel)) {
    return true;
  }
  if (task.id >= at_wake_ups_.size()) {
    return false;
  }
  const Sightings<Port>& sightings = at_wake_ups_[task.id];
  return absl::c_any_of(sightings.counts, [&](const auto& count) {
    return count.candidate == &input && count.present * 2 > sightings.samples;
  });
}

bool Dataflow::IsDrivenBy(const TracedTask& task, const Port& input) const {
  // Apollo 5.0's classic scheduler records no wake-ups.
  return Wakes(input, task) ||
         (task.callbacks > 0 && !task.has_wake_ups && !IsPoolTask(task));
}

// The inputs are those that wake the sending task, or that it fetches. Failing
// that, it is the nearest one that alternates with the sends.
void Dataflow::AddEdgesTo(const Port& output,
                          std::vector<fact::Edge>* edges) const {
  const auto& inputs = inputs_by_process_[output.process].ports;
  const TracedTask* sender = SenderOf(output, nullptr);
  const size_t known = edges->size();
  for (size_t i = 0; i < output.known_inputs; ++i) {
    const Port& input = *inputs[i];
    if (&input == &output) {
      continue;
    }
    if (const TracedTask* task = SenderOf(output, &input);
        task != nullptr && (Wakes(input, *task) ||
                            (!IsPoolTask(*task) && FetcherOf(input) == task))) {
      // A timer that keeps in phase with a quicker input looks the same.
      const bool is_guess = output.sends * 2 < input.dispatches;
      edges->push_back({input.channel, output.channel, is_guess});
    }
  }
  // If the sender's wake-ups are recorded and show no input, alternating is
  // chance.
  if (const auto nearest = NearestAlternation(output);
      nearest && edges->size() == known &&
      (sender == nullptr || !sender->has_wake_ups)) {
    edges->push_back(
        {inputs[nearest->input]->channel, output.channel, /*is_guess=*/true});
  }
}

std::vector<fact::Edge> Dataflow::Edges() const {
  std::vector<fact::Edge> edges;
  for (const Port& output : ports_) {
    if (output.at_sends.samples >= kMinSendsForAnEdge) {
      AddEdgesTo(output, &edges);
    }
  }
  return edges;
}

bool Dataflow::LeadsToAnotherInput(const Port& input,
                                   const Port& output) const {
  const std::vector<fact::Edge> edges = Edges();
  std::vector<absl::string_view> reached = {input.channel};
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const fact::Edge& edge : edges) {
      if (edge.from == reached[i] && edge.to != output.channel &&
          !absl::c_linear_search(reached, edge.to)) {
        reached.push_back(edge.to);
      }
    }
  }
  return absl::c_any_of(inputs_by_process_[input.process].ports,
                        [&](const Port* other) {
                          return other != &input &&
                                 absl::c_linear_search(reached, other->channel);
                        });
}

}  // namespace apollo::cyber::perf
