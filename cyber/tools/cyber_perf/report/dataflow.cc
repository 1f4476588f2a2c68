#include "cyber/tools/cyber_perf/report/dataflow.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

// Bounds on the work per sample; real processes stay well within them.
constexpr size_t kMaxCandidates = 64;
constexpr size_t kMaxInputs = 128;

// A dispatch wakes its readers within this time.
constexpr int64_t kWakeDelayNs = 1'000'000;

constexpr int kMinSendsToSuggest = 3;
constexpr size_t kMaxSuggestions = 8;
constexpr size_t kMaxPathsTried = 1000;
constexpr size_t kMaxPathLength = 16;

template <typename T>
void Vote(const T* candidate, std::vector<std::pair<const T*, int>>* votes) {
  for (auto& [known, count] : *votes) {
    if (known == candidate) {
      ++count;
      return;
    }
  }
  if (votes->size() < kMaxCandidates) {
    votes->emplace_back(candidate, 1);
  }
}

using Path = std::vector<std::string>;
using Graph = std::map<std::string, std::set<std::string>>;

// Adds each path that begins with `path` and cannot be made longer.
void Walk(const Graph& leads_to, Path* path, std::vector<Path>* paths) {
  bool extended = false;
  if (const auto next = leads_to.find(path->back());
      next != leads_to.end() && path->size() < kMaxPathLength) {
    for (const std::string& channel : next->second) {
      if (paths->size() < kMaxPathsTried &&
          std::find(path->begin(), path->end(), channel) == path->end()) {
        extended = true;
        path->push_back(channel);
        Walk(leads_to, path, paths);
        path->pop_back();
      }
    }
  }
  if (!extended && path->size() > 1) {
    paths->push_back(*path);
  }
}

}  // namespace

Port* Dataflow::AddPort(std::string channel, int process) {
  Port& port = ports_.emplace_back();
  port.channel = std::move(channel);
  port.process = process;
  flows_.resize(std::max<size_t>(flows_.size(), process + 1));
  return &port;
}

void Dataflow::AddNotify(int64_t stamp_ns, const TaskState& task) {
  if (static_cast<size_t>(task.process) >= flows_.size()) {
    return;
  }
  WakePoll& poll = wakes_[&task];
  if (poll.samples == kMaxSamples) {
    return;
  }
  ++poll.samples;
  const Port* port = flows_[task.process].last_dispatched;
  if (port != nullptr && stamp_ns - port->dispatch_ns <= kWakeDelayNs) {
    Vote(port, &poll.votes);
  }
}

void Dataflow::Sample(int process, TaskPoll* poll) const {
  ++poll->samples;
  const auto& running = tasks_.Running(process);
  bool pool_has_voted = false;
  for (size_t i = 0; i < std::min(running.size(), kMaxCandidates); ++i) {
    if (!IsPoolTask(*running[i])) {
      Vote(running[i], &poll->votes);
    } else if (!std::exchange(pool_has_voted, true)) {
      const auto pool = std::find_if(
          poll->votes.begin(), poll->votes.end(),
          [](const auto& vote) { return IsPoolTask(*vote.first); });
      Vote(pool != poll->votes.end() ? pool->first : running[i], &poll->votes);
    }
  }
}

void Dataflow::SampleSend(int64_t stamp_ns, Port* port) const {
  Sample(port->process, &port->senders);
  const auto& inputs = flows_[port->process].inputs;
  port->alternations.resize(std::min(inputs.size(), kMaxInputs));
  for (size_t i = 0; i < port->alternations.size(); ++i) {
    Port::Alternation& alternation = port->alternations[i];
    alternation.preceded_first_send |= port->senders.samples == 1;
    if (inputs[i]->dispatches == alternation.dispatches_before + 1) {
      ++alternation.single;
      alternation.delay_ns +=
          static_cast<double>(stamp_ns - inputs[i]->dispatch_ns);
    }
    alternation.dispatches_before = inputs[i]->dispatches;
  }
}

bool Dataflow::IsPoolTask(const TaskState& task) {
  return absl::StartsWith(task.group->name, "/internal/task");
}

bool Dataflow::IsNamedAsReader(const TaskState& task,
                               absl::string_view channel) {
  const std::string& name = task.group->name;
  return !channel.empty() && name.size() > channel.size() &&
         absl::EndsWith(name, channel) &&
         name[name.size() - channel.size() - 1] == '_';
}

const TaskState* Dataflow::Elect(const TaskPoll& poll,
                                 absl::string_view input) {
  int most = 0;
  for (const auto& [task, votes] : poll.votes) {
    most = std::max(most, votes);
  }
  // A task that is nearly always running gets votes by chance, so the least
  // busy is the likeliest. Spans lie within tasks and within one another, so
  // they come last, and the outermost first.
  const auto rank = [&](const TaskState& task) {
    const bool is_span = task.on_thread && !task.is_notified;
    return std::make_tuple(!IsNamedAsReader(task, input), is_span,
                           IsPoolTask(task),
                           is_span ? -task.total_run_ns : task.total_run_ns);
  };
  const TaskState* best = nullptr;
  for (const auto& [task, votes] : poll.votes) {
    if (votes * 2 > poll.samples && votes * 10 >= most * 9 &&
        (best == nullptr || rank(*task) < rank(*best))) {
      best = task;
    }
  }
  return best;
}

bool Dataflow::Wakes(const Port& input, const TaskState& task) const {
  if (task.on_thread || IsPoolTask(task)) {
    return false;
  }
  if (IsNamedAsReader(task, input.channel)) {
    return true;
  }
  const auto poll = wakes_.find(&task);
  return poll != wakes_.end() &&
         std::any_of(poll->second.votes.begin(), poll->second.votes.end(),
                     [&](const auto& vote) {
                       return vote.first == &input &&
                              vote.second * 2 > poll->second.samples;
                     });
}

bool Dataflow::IsDrivenBy(const TaskState& task, const Port& input) const {
  // Apollo 5.0's classic scheduler records no wake-ups.
  return Wakes(input, task) ||
         (task.yields_ready && !task.is_notified && !IsPoolTask(task));
}

std::vector<const Port*> Dataflow::InputsOf(const Port& output) const {
  const auto& inputs = flows_[output.process].inputs;
  const TaskState* sender = Elect(output.senders, "");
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
         (!IsPoolTask(*sender) && Elect(input.fetchers, "") == sender))) {
      found.push_back(&input);
    }
    const Port::Alternation& alternation = output.alternations[i];
    if (alternation.preceded_first_send &&
        alternation.single * 10 >= output.senders.samples * 8) {
      const double delay_ns = alternation.delay_ns / alternation.single;
      if (alternating == nullptr || delay_ns < least_delay_ns) {
        alternating = &input;
        least_delay_ns = delay_ns;
      }
    }
  }
  // Where wake-ups are recorded and show no input, keeping step is chance.
  if (found.empty() && alternating != nullptr &&
      (sender == nullptr || !sender->is_notified)) {
    found.push_back(alternating);
  }
  return found;
}

std::vector<std::vector<std::string>> Dataflow::SuggestChains() const {
  Graph leads_to;
  std::set<std::string> has_input;
  for (const Port& output : ports_) {
    if (output.senders.samples >= kMinSendsToSuggest) {
      for (const Port* input : InputsOf(output)) {
        leads_to[input->channel].insert(output.channel);
        has_input.insert(output.channel);
      }
    }
  }
  std::vector<Path> paths;
  for (const auto& [channel, next] : leads_to) {
    if (has_input.count(channel) == 0) {
      Path path = {channel};
      Walk(leads_to, &path, &paths);
    }
  }
  std::stable_sort(
      paths.begin(), paths.end(),
      [](const Path& a, const Path& b) { return a.size() > b.size(); });
  paths.resize(std::min(paths.size(), kMaxSuggestions));
  return paths;
}

}  // namespace apollo::cyber::perf
