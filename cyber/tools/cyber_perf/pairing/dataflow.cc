#include "cyber/tools/cyber_perf/pairing/dataflow.h"

#include <algorithm>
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

template <typename Candidate>
void Count(const Candidate* candidate, Sightings<Candidate>* sightings) {
  for (auto& [known, count] : sightings->counts) {
    if (known == candidate) {
      ++count;
      return;
    }
  }
  if (sightings->counts.size() < kMaxCandidates) {
    sightings->counts.emplace_back(candidate, 1);
  }
}

}  // namespace

bool IsPoolTask(const TracedTask& task) {
  return absl::StartsWith(task.name, "/internal/task");
}

bool IsNamedAsReader(const TracedTask& task, absl::string_view channel) {
  absl::string_view node = task.name;
  return !channel.empty() && absl::ConsumeSuffix(&node, channel) &&
         absl::EndsWith(node, "_");
}

const TracedTask* LikeliestTask(const Sightings<TracedTask>& sightings,
                                absl::string_view input) {
  int most = 0;
  for (const auto& [task, count] : sightings.counts) {
    most = std::max(most, count);
  }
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
  for (const auto& [task, count] : sightings.counts) {
    const bool is_candidate =
        count * 2 > sightings.samples && count * 10 >= most * 9;
    if (is_candidate && (best == nullptr || rank(*task) < rank(*best))) {
      best = task;
    }
  }
  return best;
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

void Dataflow::SampleRunningTasks(int process,
                                  Sightings<TracedTask>* sightings) const {
  ++sightings->samples;
  const auto& running = tasks_.Running(process);
  bool has_counted_pool = false;
  for (size_t i = 0; i < std::min(running.size(), kMaxCandidates); ++i) {
    if (!IsPoolTask(*running[i])) {
      Count(running[i], sightings);
    } else if (!std::exchange(has_counted_pool, true)) {
      const auto& counts = sightings->counts;
      const auto pool = absl::c_find_if(
          counts, [](const auto& count) { return IsPoolTask(*count.first); });
      Count(pool != counts.end() ? pool->first : running[i], sightings);
    }
  }
}

void Dataflow::SampleSend(int64_t stamp_ns, Port* port) const {
  SampleRunningTasks(port->process, &port->at_sends);
  const auto& inputs = inputs_by_process_[port->process].ports;
  port->alternations.resize(std::min(inputs.size(), kMaxInputs));
  for (size_t i = 0; i < port->alternations.size(); ++i) {
    Port::Alternation& alternation = port->alternations[i];
    alternation.preceded_first_send |= port->at_sends.samples == 1;
    if (inputs[i]->dispatches == alternation.dispatches_before + 1) {
      ++alternation.in_step;
      alternation.delay_ns +=
          static_cast<double>(stamp_ns - inputs[i]->dispatch_ns);
    }
    alternation.dispatches_before = inputs[i]->dispatches;
  }
}

bool Dataflow::Wakes(const Port& input, const TracedTask& task) const {
  if (task.runs_on_threads || IsPoolTask(task)) {
    return false;
  }
  if (IsNamedAsReader(task, input.channel)) {
    return true;
  }
  const auto found = at_wake_ups_.find(task.id);
  if (found == at_wake_ups_.end()) {
    return false;
  }
  const Sightings<Port>& sightings = found->second;
  return absl::c_any_of(sightings.counts, [&](const auto& count) {
    return count.first == &input && count.second * 2 > sightings.samples;
  });
}

bool Dataflow::IsDrivenBy(const TracedTask& task, const Port& input) const {
  // Apollo 5.0's classic scheduler records no wake-ups.
  return Wakes(input, task) ||
         (task.yields_ready && !task.has_wake_ups && !IsPoolTask(task));
}

// The inputs are those that wake the sending task, or that it fetches. Failing
// that, it is the nearest one that alternates with four fifths of the sends.
std::vector<const Port*> Dataflow::InputsOf(const Port& output) const {
  const auto& inputs = inputs_by_process_[output.process].ports;
  const TracedTask* sender = LikeliestTask(output.at_sends, "");
  std::vector<const Port*> found;
  const Port* alternating = nullptr;
  double least_delay_ns = 0;
  for (size_t i = 0; i < output.alternations.size(); ++i) {
    const Port& input = *inputs[i];
    if (&input == &output) {
      continue;
    }
    if (sender != nullptr &&
        (Wakes(input, *sender) ||
         (!IsPoolTask(*sender) &&
          LikeliestTask(input.at_fetches, "") == sender))) {
      found.push_back(&input);
    }
    const Port::Alternation& alternation = output.alternations[i];
    if (alternation.preceded_first_send &&
        alternation.in_step * 5 >= output.at_sends.samples * 4) {
      const double delay_ns = alternation.delay_ns / alternation.in_step;
      if (alternating == nullptr || delay_ns < least_delay_ns) {
        alternating = &input;
        least_delay_ns = delay_ns;
      }
    }
  }
  // If the sender's wake-ups are recorded and show no input, alternating is
  // chance.
  if (found.empty() && alternating != nullptr &&
      (sender == nullptr || !sender->has_wake_ups)) {
    found.push_back(alternating);
  }
  return found;
}

std::vector<fact::Edge> Dataflow::Edges() const {
  std::vector<fact::Edge> edges;
  for (const Port& output : ports_) {
    if (output.at_sends.samples >= kMinSendsForAnEdge) {
      for (const Port* input : InputsOf(output)) {
        edges.push_back({input->channel, output.channel});
      }
    }
  }
  return edges;
}

}  // namespace apollo::cyber::perf
