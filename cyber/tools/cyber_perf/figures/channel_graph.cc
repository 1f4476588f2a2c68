#include "cyber/tools/cyber_perf/figures/channel_graph.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/pairing/service_pairer.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxMainPaths = 8;
// These bound a search, since a graph may have very many paths.
constexpr size_t kMaxPathLength = 64;
constexpr int kMaxSteps = 20'000;

bool IsLonger(const Path& a, const Path& b) { return a.size() > b.size(); }

}  // namespace

ChannelGraph::ChannelGraph(const EdgeSet& edges) {
  for (const auto& [from, to] : edges) {
    if (from == kNoCause) {
      sometimes_uncaused_.insert(to);
    } else if (from != to) {
      leads_to_[from].insert(to);
    }
  }
}

// The work that calls a service still rests on its own input afterwards, so the
// way through the service gives the same times over again.
bool ChannelGraph::IsDetour(const Path& so_far, const std::string& next) const {
  const Channels& outputs = After(so_far.back());
  const auto part = ServiceChannel::Parse(next);
  return part && part->has_requests && outputs.size() > 1 &&
         absl::c_all_of(After(next), [&](const std::string& response) {
           return ServiceChannel::Parse(response) &&
                  absl::c_includes(outputs, After(response));
         });
}

const ChannelGraph::Channels& ChannelGraph::After(
    const std::string& channel) const {
  static const Channels* const kNone = new Channels;
  const auto found = leads_to_.find(channel);
  return found != leads_to_.end() ? found->second : *kNone;
}

ChannelGraph::Channels ChannelGraph::LeadingTo(
    const std::string& channel) const {
  std::multimap<std::string, std::string> causes;
  for (const auto& [from, outputs] : leads_to_) {
    for (const std::string& to : outputs) {
      causes.emplace(to, from);
    }
  }
  Channels found = {channel};
  for (Path open = {channel}; !open.empty();) {
    auto [cause, end] = causes.equal_range(open.back());
    for (open.pop_back(); cause != end; ++cause) {
      if (found.insert(cause->second).second) {
        open.push_back(cause->second);
      }
    }
  }
  return found;
}

bool ChannelGraph::Walk(
    const std::function<bool(const Path&, const std::string&)>& may_enter,
    const std::function<void(const Path&)>& visit, Path* path,
    int* steps_left) const {
  bool is_end = true;
  for (const std::string& channel : After(path->back())) {
    if (absl::c_linear_search(*path, channel) || !may_enter(*path, channel)) {
      continue;
    }
    is_end = false;
    path->push_back(channel);
    const bool goes_on = --*steps_left >= 0 && path->size() <= kMaxPathLength &&
                         Walk(may_enter, visit, path, steps_left);
    path->pop_back();
    if (!goes_on) {
      return false;
    }
  }
  if (is_end) {
    visit(*path);
  }
  return true;
}

// A loop that nothing feeds starts where a message had no cause.
Path ChannelGraph::Starts() const {
  Channels caused;
  for (const auto& [from, outputs] : leads_to_) {
    caused.insert(outputs.begin(), outputs.end());
  }
  Path starts;
  for (const auto& [channel, outputs] : leads_to_) {
    if (caused.count(channel) == 0) {
      starts.push_back(channel);
    }
  }
  for (const std::string& channel : sometimes_uncaused_) {
    if (caused.count(channel) == 0 || After(channel).empty()) {
      continue;
    }
    const Channels feeding = LeadingTo(channel);
    if (absl::c_none_of(starts, [&](const std::string& start) {
          return feeding.count(start) > 0;
        })) {
      starts.push_back(channel);
    }
  }
  return starts;
}

std::vector<Path> ChannelGraph::MainPaths() const {
  std::vector<Path> paths;
  const Path starts = Starts();
  for (const std::string& start : starts) {
    Path path = {start};
    int steps_left = kMaxSteps / static_cast<int>(starts.size()) + 256;
    Walk([&](const Path& so_far,
             const std::string& next) { return !IsDetour(so_far, next); },
         [&](const Path& whole) { paths.push_back(whole); }, &path,
         &steps_left);
  }
  absl::c_stable_sort(paths, IsLonger);
  EdgeSet ends;
  std::vector<Path> chosen;
  std::vector<Path> others;
  for (Path& path : paths) {
    const bool has_own_ends = ends.emplace(path.front(), path.back()).second;
    (has_own_ends ? chosen : others).push_back(std::move(path));
  }
  absl::c_move(others, std::back_inserter(chosen));
  chosen.resize(std::min(chosen.size(), kMaxMainPaths));
  absl::c_stable_sort(chosen, IsLonger);
  return chosen;
}

ChannelGraph::Ways ChannelGraph::WaysBetween(const std::string& from,
                                             const std::string& to) const {
  Ways ways;
  const Channels useful = LeadingTo(to);
  const bool ends_in_service = ServiceChannel::Parse(to).has_value();
  Path path = {from};
  int steps_left = kMaxSteps;
  if (After(from).count(to) > 0) {
    ways.paths = {{from, to}};
  }
  ways.is_cut_short = !Walk(
      [&](const Path& so_far, const std::string& next) {
        return so_far.back() != to && useful.count(next) > 0 &&
               (ends_in_service || !IsDetour(so_far, next));
      },
      [&](const Path& whole) {
        if (whole.size() > 2 && whole.back() == to) {
          ways.paths.push_back(whole);
        }
      },
      &path, &steps_left);
  if (ways.paths.empty()) {
    ways.paths = {{from, to}};
  }
  return ways;
}

ChannelGraph::Ways ChannelGraph::WaysThrough(const Path& stops) const {
  Ways ways = {{{stops.front()}}};
  for (size_t i = 1; i < stops.size(); ++i) {
    const bool is_chosen =
        stops.size() > 2 && After(stops[i - 1]).count(stops[i]) > 0;
    const Ways onward = is_chosen ? Ways{{{stops[i - 1], stops[i]}}}
                                  : WaysBetween(stops[i - 1], stops[i]);
    ways.is_cut_short |= onward.is_cut_short ||
                         ways.paths.size() * onward.paths.size() > kMaxWays;
    for (const Path& so_far : std::exchange(ways.paths, {})) {
      for (const Path& rest : onward.paths) {
        if (ways.paths.size() < kMaxWays) {
          Path& path = ways.paths.emplace_back(so_far);
          path.insert(path.end(), rest.begin() + 1, rest.end());
        }
      }
    }
  }
  return ways;
}

}  // namespace apollo::cyber::perf
