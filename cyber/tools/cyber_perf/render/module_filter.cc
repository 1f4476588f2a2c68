#include "cyber/tools/cyber_perf/render/module_filter.h"

#include <algorithm>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/pairing/service_pairer.h"
#include "cyber/tools/cyber_perf/render/module_table.h"

namespace apollo::cyber::perf {

namespace {

using Names = std::set<std::string>;
template <typename Element>
using Repeated = google::protobuf::RepeatedPtrField<Element>;

template <typename Element, typename Predicate>
void KeepIf(Repeated<Element>* elements, Predicate is_kept) {
  const auto kept =
      std::stable_partition(
          elements->pointer_begin(), elements->pointer_end(),
          [&](const Element* element) { return is_kept(*element); }) -
      elements->pointer_begin();
  elements->erase(elements->begin() + kept, elements->end());
}

bool HasAny(const Names& names, const Repeated<std::string>& some) {
  return absl::c_any_of(
      some, [&](const std::string& name) { return names.count(name) > 0; });
}

absl::Status CheckGlobs(const std::vector<std::string>& globs,
                        const Report& report) {
  std::vector<std::string> modules;
  for (const Process& process : report.processes()) {
    modules.push_back(ModuleNameOf(process));
  }
  for (const std::string& glob : globs) {
    if (absl::c_none_of(modules, [&](const std::string& module) {
          return NameMatches(glob, module);
        })) {
      return Error("--module=", ShellWord(glob),
                   " matches the whole name of no module; a report without it "
                   "lists them.",
                   DidYouMean(glob, modules));
    }
  }
  return absl::OkStatus();
}

// Returns the names of the channels that are left.
Names KeepChannels(const Names& paths, Report* report) {
  const auto is_own = [&](const auto& part) {
    return paths.count(part.path()) > 0;
  };
  for (Channel& channel : *report->mutable_channels()) {
    KeepIf(channel.mutable_consumers(), [&](const Consumer& consumer) {
      return HasAny(paths, consumer.paths());
    });
  }
  KeepIf(report->mutable_channels(), [&](const Channel& channel) {
    return HasAny(paths, channel.writer_paths()) ||
           absl::c_any_of(channel.readers(), is_own) ||
           is_own(channel.silence()) || is_own(channel.deaf_start()) ||
           !channel.consumers().empty();
  });
  Names names;
  for (const Channel& channel : report->channels()) {
    names.insert(channel.name());
  }
  return names;
}

void KeepTasks(const Names& paths, Report* report) {
  const auto is_own = [&](const Task& task) {
    return HasAny(paths, task.paths()) ||
           paths.count(task.unfinished_run().path()) > 0 ||
           paths.count(task.unfinished_wait().path()) > 0;
  };
  KeepIf(report->mutable_tasks(), [&](const Task& task) {
    return task.programs().empty() ? is_own(task)
                                   : absl::c_any_of(task.programs(), is_own);
  });
  for (Task& task : *report->mutable_tasks()) {
    KeepIf(task.mutable_programs(), is_own);
  }
  KeepIf(report->mutable_processors(), [&](const Processor& processor) {
    return paths.count(processor.path()) > 0;
  });
}

void KeepFlows(const Names& channels, Report* report) {
  KeepIf(report->mutable_chains(), [&](const Chain& chain) {
    return !chain.requested().empty() || HasAny(channels, chain.channels());
  });
  KeepIf(report->mutable_suggested_chains(), [&](const SuggestedChain& chain) {
    return HasAny(channels, chain.channels());
  });
  KeepIf(report->mutable_edges(), [&](const Edge& edge) {
    return channels.count(edge.from()) > 0 && channels.count(edge.to()) > 0;
  });
  KeepIf(report->mutable_services(), [&](const Service& service) {
    return channels.count(ServiceChannel::RequestsOf(service.name())) > 0;
  });
}

}  // namespace

absl::Status KeepModules(const std::vector<std::string>& globs,
                         Report* report) {
  if (globs.empty()) {
    return absl::OkStatus();
  }
  CYBER_PERF_RETURN_IF_ERROR(CheckGlobs(globs, *report));
  Names paths;
  for (const Process& process : report->processes()) {
    if (IsSelected(globs, ModuleNameOf(process))) {
      paths.insert(process.path());
    }
  }
  KeepFlows(KeepChannels(paths, report), report);
  KeepTasks(paths, report);
  KeepIf(report->mutable_files(),
         [&](const File& file) { return paths.count(file.process()) > 0; });
  const auto append = [](std::string* out, const std::string& glob) {
    *out += ShellWord(glob);
  };
  absl::StrAppend(report->mutable_selection(),
                  report->selection().empty() ? "" : " ",
                  "The tables have only the tasks and the channels of the "
                  "modules that match ",
                  absl::StrJoin(globs, " or ", append),
                  ". The findings and the warnings are on all modules.");
  return absl::OkStatus();
}

}  // namespace apollo::cyber::perf
