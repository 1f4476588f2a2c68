#include "cyber/tools/cyber_perf/render/module_table.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/span_set.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// A figure of a module. A reader or a task that several modules share has one
// set of figures, which gives each of them only an upper bound.
class Bound {
 public:
  void Add(int64_t count, bool is_shared) {
    value_ = SaturatingAdd(value_, count);
    own_ = SaturatingAdd(own_, is_shared ? 0 : count);
  }
  void TakeLongest(const Distribution& times, bool is_shared) {
    value_ = std::max(value_, times.max_ns());
    own_ = std::max(own_, is_shared ? 0 : times.max_ns());
  }

  // These are blank for zero.
  std::string AsCount() const { return Prefix() + CountIfAny(value_); }
  std::string AsTime() const {
    return value_ == 0 ? "" : Prefix() + FormatDuration(value_);
  }

 private:
  std::string Prefix() const { return own_ < value_ ? "<=" : ""; }

  int64_t value_ = 0;
  int64_t own_ = 0;
};

struct Module {
  // `subject` is a channel, a reader or a task, or the words on a process.
  void Offer(Badness other, const std::string& subject) {
    if (badness < other) {
      badness = other;
      worst = subject;
    }
  }

  bool IsWorthARow() const {
    return writes + reads + tasks > 0 || badness.is_fault() ||
           !blind_spans.empty();
  }

  int64_t processes = 0;
  int64_t writes = 0;
  int64_t reads = 0;
  int64_t tasks = 0;
  int64_t stalls = 0;
  int64_t lost = 0;
  Bound skipped;
  Bound latency;
  Bound wait;
  Bound run;
  std::vector<TimeSpan> blind_spans;
  Badness badness;
  std::string worst;
};

std::string DescribeFault(const Report& report, const Process& process) {
  if (!process.has_early_end()) {
    return "stopped for " + FormatDuration(process.longest_stop().length_ns());
  }
  return absl::StrCat(process.ending() == Process::EXITED    ? "ended"
                      : process.ending() == Process::UNKNOWN ? "ended or hung"
                                                             : "died",
                      " at ",
                      RelativeTime(report, process.early_end().at_ns()));
}

std::string DescribeWorst(const Module& module) {
  const auto with_share = [&](const char* what) {
    return absl::StrCat(FormatShare(module.badness.size), what, module.worst);
  };
  switch (module.badness.kind) {
    case Badness::kSlow:
      return module.worst.empty() ? "" : "slowest: " + module.worst;
    case Badness::kOverruns:
      return with_share(" overran: ");
    case Badness::kMaybeMissed:
      return with_share(" maybe missed: ");
    case Badness::kSkips:
      return with_share(" skipped: ");
    case Badness::kLoss:
      return with_share(" lost: ");
    case Badness::kStall:
      return "stalled: " + module.worst;
    default:
      return module.worst;
  }
}

class Modules {
 public:
  explicit Modules(const Report& report) : processes_(report) {
    for (const Process& process : report.processes()) {
      Module& module = by_name_[ModuleNameOf(process)];
      ++module.processes;
      module.Offer(BadnessOf(process), DescribeFault(report, process));
    }
    for (const BlindSpan& blind : report.blind_spans()) {
      At(blind.path())
          .blind_spans.push_back({blind.begin_ns(), blind.end_ns()});
    }
    for (const Channel& channel : report.channels()) {
      AddChannel(channel);
    }
    for (const TaskRow& row : TasksApart(report)) {
      AddTask(*row.task);
    }
  }

  const std::map<absl::string_view, Module>& by_name() const {
    return by_name_;
  }

 private:
  Module& At(const std::string& path) {
    return by_name_[ModuleNameOf(processes_.At(path))];
  }

  template <typename Paths>
  std::set<Module*> AllAt(const Paths& paths) {
    std::set<Module*> modules;
    for (const std::string& path : paths) {
      modules.insert(&At(path));
    }
    return modules;
  }

  void AddStall(const Stall& stall, const std::string& subject) {
    if (stall.length_ns() > 0) {
      Module& module = At(stall.path());
      ++module.stalls;
      module.Offer(BadnessOf(stall), subject);
    }
  }

  void AddChannel(const Channel& channel) {
    for (Module* module : AllAt(channel.writer_paths())) {
      ++module->writes;
    }
    AddStall(channel.silence(), channel.name());
    AddStall(channel.deaf_start(), channel.name());
    std::set<Module*> readers;
    for (const Reader& reader : channel.readers()) {
      Module& module = At(reader.path());
      module.reads += readers.insert(&module).second ? 1 : 0;
      module.lost = SaturatingAdd(module.lost, reader.lost());
      module.latency.TakeLongest(reader.latency(), /*is_shared=*/false);
      module.Offer(BadnessOfFigures(reader), channel.name());
      AddStall(reader.silence(), channel.name());
    }
    for (const Consumer& consumer : channel.consumers()) {
      AddConsumer(consumer);
    }
  }

  void AddConsumer(const Consumer& consumer) {
    const std::set<Module*> modules = AllAt(consumer.paths());
    const bool is_shared = modules.size() > 1;
    for (Module* module : modules) {
      module->skipped.Add(consumer.skipped(), is_shared);
      module->wait.TakeLongest(consumer.queue_time(), is_shared);
      module->run.TakeLongest(consumer.callback_time(), is_shared);
      module->Offer(BadnessOfFigures(consumer),
                    consumer.name() + (is_shared ? " (shared)" : ""));
    }
    AddStall(consumer.stall(), consumer.name());
  }

  void AddTask(const Task& task) {
    const std::set<Module*> modules = AllAt(task.paths());
    const bool is_shared = modules.size() > 1;
    for (Module* module : modules) {
      ++module->tasks;
      module->stalls += task.starved() && !is_shared ? 1 : 0;
      module->wait.TakeLongest(task.wait(), is_shared);
      module->run.TakeLongest(task.run_time(), is_shared);
      module->Offer(BadnessOfFigures(task),
                    task.name() + (is_shared ? " (shared)" : ""));
    }
    AddStall(task.unfinished_run(), task.name());
    AddStall(task.unfinished_wait(), task.name());
  }

  const ProcessIndex processes_;
  std::map<absl::string_view, Module> by_name_;
};

Cells CellsOf(const Module& module, TimeSpan covered) {
  const int64_t unseen_ns = SpanSet(module.blind_spans).LengthWithin(covered);
  return {module.processes > 1 ? FormatCount(module.processes) : "",
          CountIfAny(module.writes),
          CountIfAny(module.reads),
          CountIfAny(module.tasks),
          unseen_ns > 0 ? FormatDuration(unseen_ns) : "",
          CountIfAny(module.stalls),
          CountIfAny(module.lost),
          module.skipped.AsCount(),
          module.latency.AsTime(),
          module.wait.AsTime(),
          module.run.AsTime(),
          DescribeWorst(module)};
}

}  // namespace

const std::string& ModuleNameOf(const Process& process) {
  return process.module().empty() ? process.label() : process.module();
}

Section ModulesSection(const Report& report,
                       const std::vector<std::string>& globs) {
  Section section("Modules, the worst first", "module", Importance::kModules);
  section.Text("Module")
      .Figure("Processes")
      .Figure("Writes")
      .Figure("Reads")
      .Figure("Tasks");
  section.Fault("Unseen").Fault("Stalls").Fault("Lost").Fault("Skipped");
  section.Figure("Max latency")
      .Figure("Max wait")
      .Figure("Max run")
      .Text("Worst");
  const Modules modules(report);
  for (const auto& [name, module] : modules.by_name()) {
    if (modules.by_name().size() > 1 && module.IsWorthARow() &&
        IsSelected(globs, name)) {
      section.AddRow({About::kProcess, std::string{name}},
                     Cells{std::string{name}} +
                         CellsOf(module, {report.begin_ns(), report.end_ns()}),
                     module.badness);
    }
  }
  absl::c_stable_sort(section.rows, [](const auto& a, const auto& b) {
    return b.badness < a.badness;
  });
  return section;
}

}  // namespace apollo::cyber::perf
