#include "cyber/tools/cyber_perf/figures/flow_figures.h"

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

void FlowFigures::Add(const fact::Work& work) {
  const bool counts = scope_.InRange(work.send.sent_ns);
  for (const fact::Work::Cause& cause : work.causes) {
    const EdgeFigures unused = {cause.channel_name, work.channel_name,
                                work.task, cause.is_shown || work.is_shown};
    edges_.try_emplace({cause.channel, work.send.id.channel, work.task}, unused)
        .first->second.messages += counts ? 1 : 0;
  }
  if (work.causes.empty()) {
    sometimes_uncaused_.emplace(work.channel_name, work.task);
  }
  if (work.omits_causes && work.is_shown && counts) {
    ++sends_omitting_causes_[work.channel_name];
  }
}

void FlowFigures::Add(const fact::ServiceCall& call) {
  const fact::Send& request = call.request;
  if (!scope_.InRange(request.sent_ns)) {
    return;
  }
  ServiceFigures& service = services_[call.service];
  ++service.calls;
  service.lacks_ids |= request.writer == kUnknownWriter;
  if (!call.answered_ns) {
    ++service.unanswered;
    return;
  }
  const int64_t round_trip_ns = *call.answered_ns - request.sent_ns;
  service.round_trip.Add(round_trip_ns);
  if (service.worst.Offer(
          {round_trip_ns, request.sent_ns, request.seq, request.process})) {
    service.worst_caller = call.task;
  }
}

void FlowFigures::Reset() {
  edges_.clear();
  sometimes_uncaused_.clear();
  services_.clear();
  sends_omitting_causes_.clear();
}

std::vector<EdgeFigures> FlowFigures::Edges() const {
  std::vector<EdgeFigures> edges;
  for (const auto& [key, edge] : edges_) {
    edges.push_back(edge);
  }
  absl::c_sort(edges, [](const EdgeFigures& a, const EdgeFigures& b) {
    return std::tie(a.from, a.to, a.task) < std::tie(b.from, b.to, b.task);
  });
  return edges;
}

std::map<absl::string_view, std::set<absl::string_view>>
FlowFigures::SourceTasks() const {
  std::map<absl::string_view, std::set<absl::string_view>> tasks;
  for (const auto& [channel, task] : sometimes_uncaused_) {
    if (!task.empty()) {
      tasks[channel].insert(task);
    }
  }
  return tasks;
}

EdgeSet FlowFigures::Graph() const {
  EdgeSet graph;
  for (const auto& [key, edge] : edges_) {
    graph.emplace(edge.from, edge.to);
  }
  for (const auto& [channel, task] : sometimes_uncaused_) {
    graph.emplace(kNoCause, channel);
  }
  return graph;
}

}  // namespace apollo::cyber::perf
