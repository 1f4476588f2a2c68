#include "cyber/tools/cyber_perf/report/focus.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"

#include "cyber/tools/cyber_perf/pairing/service_pairer.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// Up to this many subjects are all in focus. Beyond it, the tables take ever
// more of the page.
constexpr size_t kMostInFocus = 2000;
constexpr size_t kLeastInFocus = 300;

// The series in focus share this many steps.
constexpr size_t kStepsInAll = 250'000;
constexpr size_t kMostSteps = 2000;

// A small system can afford more spikes of each subject.
constexpr size_t kSpikes = 3;
constexpr size_t kSpikesOfFew = 8;
// Spikes lie at least this part of the trace apart.
constexpr int64_t kSpikesPerTrace = 100;

struct Ranked {
  bool has_fault;
  int64_t worst_ns;
  std::string name;
};

std::vector<Ranked> RankedChannels(const Report& report) {
  std::vector<Ranked> channels;
  for (const Channel& channel : report.channels()) {
    channels.push_back(
        {channel.lost() + channel.maybe_lost() + channel.skipped() > 0 ||
             channel.has_silence() || channel.has_deaf_start(),
         channel.latency().max_ns(), channel.name()});
  }
  return channels;
}

std::vector<Ranked> RankedTasks(const Report& report) {
  std::vector<Ranked> tasks;
  for (const Task& task : report.tasks()) {
    tasks.push_back({task.starved() || task.has_unfinished_run() ||
                         task.has_unfinished_wait() || task.overruns() > 0,
                     std::max(task.run_time().max_ns(), task.wait().max_ns()),
                     task.name()});
  }
  for (const Channel& channel : report.channels()) {
    for (const Consumer& reader : channel.consumers()) {
      tasks.push_back({reader.skipped() > 0 || reader.has_stall(),
                       std::max(reader.queue_time().max_ns(),
                                reader.callback_time().max_ns()),
                       reader.name()});
    }
  }
  return tasks;
}

// Adds the worst cases of a report to the albums that there are.
void Cite(const Report& report, AlbumPlans* albums) {
  const auto cite = [&](const std::string& name, const Citation& citation) {
    if (const auto album = albums->find(name); album != albums->end()) {
      album->second.citations.push_back(citation);
    }
  };
  const auto way = [](const Worst& worst) {
    return Citation{worst.at_ns(), worst.value_ns()};
  };
  const auto work_after = [](const Worst& wait) {
    return Citation{wait.at_ns() + wait.value_ns()};
  };
  for (const Chain& chain : report.chains()) {
    const std::string name = FullNameOf(chain);
    cite(name, way(chain.worst()));
    cite(name, way(chain.worst_reaction()));
    for (const Hop& hop : chain.hops()) {
      cite(name, {hop.worst().at_ns(), hop.worst_age_ns()});
    }
  }
  for (const Channel& channel : report.channels()) {
    for (const Reader& reader : channel.readers()) {
      cite(channel.name(), way(reader.worst()));
    }
    for (const Consumer& reader : channel.consumers()) {
      cite(reader.name(), work_after(reader.worst_queue()));
      cite(reader.name(), {reader.worst_callback().at_ns()});
    }
  }
  const auto cite_runs = [&](const Task& task) {
    cite(task.name(), {task.worst_run().at_ns()});
    cite(task.name(), work_after(task.worst_wait()));
  };
  for (const Task& task : report.tasks()) {
    cite_runs(task);
    absl::c_for_each(task.programs(), cite_runs);
  }
  for (const Service& service : report.services()) {
    const int64_t sent_ns = service.worst().at_ns();
    cite(service.worst_caller(),
         {sent_ns, std::nullopt, /*is_under_way=*/true});
    cite(ServiceChannel::RequestsOf(service.name()), {sent_ns});
  }
}

}  // namespace

std::vector<std::string> NamesByInterest(const Report& report) {
  std::vector<std::string> names;
  absl::flat_hash_set<std::string> listed = {""};
  const auto add = [&](const std::string& name) {
    if (listed.insert(name).second) {
      names.push_back(name);
    }
  };
  for (const Chain& chain : report.chains()) {
    add(FullNameOf(chain));
  }
  for (const Finding& finding : report.findings()) {
    add(finding.subject());
  }
  for (const Chain& chain : report.chains()) {
    for (const Hop& hop : chain.hops()) {
      add(hop.to());
      add(hop.task());
    }
  }
  // A run is far longer than a transport, so the two kinds take turns.
  std::vector<Ranked> kinds[] = {RankedChannels(report), RankedTasks(report)};
  for (std::vector<Ranked>& kind : kinds) {
    absl::c_stable_sort(kind, [](const Ranked& a, const Ranked& b) {
      return std::tie(a.has_fault, a.worst_ns) >
             std::tie(b.has_fault, b.worst_ns);
    });
  }
  for (size_t i = 0; i < std::max(kinds[0].size(), kinds[1].size()); ++i) {
    for (const std::vector<Ranked>& kind : kinds) {
      if (i < kind.size()) {
        add(kind[i].name);
      }
    }
  }
  return names;
}

Focus ChooseFocus(const Report& survey) {
  std::vector<std::string> names = NamesByInterest(survey);
  // A system that is too large for the focus needs its memory for the figures.
  const size_t steps =
      std::min(kMostSteps,
               kStepsInAll / std::clamp<size_t>(names.size(), 1, kMostInFocus));
  if (names.size() > kMostInFocus) {
    names.resize(
        std::max(kLeastInFocus, kMostInFocus * kMostInFocus / names.size()));
  }
  const int64_t apart_ns =
      (survey.end_ns() - survey.begin_ns()) / kSpikesPerTrace;
  Focus focus;
  const auto add = [&](const std::string& name, size_t spikes,
                       size_t max_steps) {
    focus.albums[name] = {spikes, apart_ns};
    focus.max_steps[name] = static_cast<int>(max_steps);
  };
  for (const std::string& name : names) {
    add(name, names.size() <= kLeastInFocus ? kSpikesOfFew : kSpikes, steps);
  }
  for (const Chain& chain : survey.chains()) {
    add(FullNameOf(chain), kSpikesOfFew, kMostSteps);
  }
  Cite(survey, &focus.albums);
  return focus;
}

}  // namespace apollo::cyber::perf
