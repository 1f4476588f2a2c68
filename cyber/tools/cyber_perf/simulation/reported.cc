#include "cyber/tools/cyber_perf/simulation/reported.h"

#include <set>
#include <type_traits>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace apollo::cyber::perf::simulation {

namespace {

// Returns whether `text` has `name` other than as a piece of a longer name.
bool Names(const std::string& text, const std::string& name) {
  const auto is_in_name = [&](size_t at) {
    return at < text.size() && (absl::ascii_isalnum(text[at]) ||
                                text[at] == '_' || text[at] == '/');
  };
  for (size_t at = text.find(name); !name.empty() && at != std::string::npos;
       at = text.find(name, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + name.size())) {
      return true;
    }
  }
  return false;
}

}  // namespace

Subject SubjectOf(const Edge& edge) {
  return {"edge", absl::StrCat(edge.from(), ",", edge.to(), ",", edge.task())};
}

Subject SubjectOf(const Chain& chain) {
  return {"chain", absl::StrJoin(chain.channels(), ",")};
}

const Chain* FindChain(const Report& report, const Subject& subject) {
  const auto chain = absl::c_find_if(report.chains(), [&](const Chain& other) {
    return SubjectOf(other).name == subject.name;
  });
  return chain != report.chains().end() ? &*chain : nullptr;
}

std::map<std::string, double> ReportedFigures(const Report& report,
                                              const Subject& subject) {
  std::map<std::string, double> figures;
  const auto add_times = [&](const std::string& name,
                             const Distribution& times) {
    figures[name + ".mean"] = times.mean_ns();
    figures[name + ".p50"] = times.p50_ns();
    figures[name + ".p90"] = times.p90_ns();
    figures[name + ".p99"] = times.p99_ns();
    figures[name + ".p999"] = times.p999_ns();
    figures[name + ".max"] = times.max_ns();
  };
  const auto row_in = [&](const auto& rows) {
    const auto row = absl::c_find_if(
        rows, [&](const auto& other) { return other.name() == subject.name; });
    return row != rows.end() ? *row : std::decay_t<decltype(*row)>();
  };
  if (subject.kind == "channel") {
    const Channel channel = row_in(report.channels());
    figures = {{"sent", channel.sent()},
               {"received", channel.received()},
               {"lost", channel.lost()},
               {"skipped", channel.skipped()},
               {"rate_hz", channel.rate_hz()}};
    add_times("period", channel.period());
    add_times("latency", channel.latency());
  } else if (subject.kind == "task") {
    const perf::Task task = row_in(report.tasks());
    figures = {{"runs", task.runs()}, {"load_percent", 100 * task.load()}};
    add_times("run_time", task.run_time());
    add_times("wait", task.wait());
  } else if (subject.kind == "consumer") {
    Consumer consumer;
    for (const Channel& channel : report.channels()) {
      consumer.MergeFrom(row_in(channel.consumers()));
    }
    figures = {{"callbacks", consumer.callbacks()},
               {"skipped", consumer.skipped()}};
    add_times("queue_time", consumer.queue_time());
    add_times("callback_time", consumer.callback_time());
  } else if (subject.kind == "service") {
    add_times("round_trip", row_in(report.services()).round_trip());
  } else if (subject.kind == "edge") {
    double& messages = figures["messages"];
    for (const Edge& edge : report.edges()) {
      messages += SubjectOf(edge).name == subject.name ? edge.messages() : 0;
    }
  } else {
    const Chain* found = FindChain(report, subject);
    const Chain& chain = found != nullptr ? *found : Chain::default_instance();
    add_times("latency", chain.latency());
    add_times("reaction", chain.reaction());
  }
  return figures;
}

bool WarnsOf(const Report& report, const Facts& facts,
             const Scenario& scenario) {
  std::set<std::string> names = facts.names;
  std::set<std::string> fragments = {"clock", "Clock", "host", "Host",
                                     "recordings"};
  for (const auto& [recording, index] : facts.processes) {
    const std::string stem = scenario.traces[recording][index].Stem();
    fragments.insert(stem);
    for (const perf::Process& process : report.processes()) {
      if (absl::StrContains(process.path(), stem)) {
        names.insert(process.label());
      }
    }
  }
  // Nothing says what an unreadable file held, so it may concern any figure.
  for (const std::vector<Trace>& traces : scenario.traces) {
    for (const Trace& trace : traces) {
      if (trace.damage >= Damage::kDataDeleted) {
        fragments.insert(trace.Stem());
      }
    }
  }
  return absl::c_any_of(report.warnings(), [&](const std::string& warning) {
    return absl::c_any_of(
               names,
               [&](const std::string& name) { return Names(warning, name); }) ||
           absl::c_any_of(fragments, [&](const std::string& fragment) {
             return absl::StrContains(warning, fragment);
           });
  });
}

}  // namespace apollo::cyber::perf::simulation
