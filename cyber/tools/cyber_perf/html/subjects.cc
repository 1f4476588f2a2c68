#include "cyber/tools/cyber_perf/html/subjects.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/focus.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

using SourcesByName =
    absl::flat_hash_map<std::string, std::vector<SubjectSources>>;

template <typename Paths>
void AddPaths(const Paths& paths, SubjectSources* sources) {
  sources->paths.insert(paths.begin(), paths.end());
}

SubjectSources& AddEntry(const std::string& name, SourcesByName* all) {
  SubjectSources& sources = (*all)[name].emplace_back();
  sources.name = sources.title = name;
  return sources;
}

void AddTasks(const Report& report, SourcesByName* all) {
  const auto add = [&](const Task& task) -> SubjectSources& {
    SubjectSources& sources = AddEntry(task.name(), all);
    sources.task = &task;
    AddPaths(task.paths(), &sources);
    return sources;
  };
  for (const Task& task : report.tasks()) {
    if (task.programs().empty()) {
      add(task);
    }
    for (const Task& part : task.programs()) {
      add(part).title = TitleOfPart(part);
    }
  }
}

// A reader's figures are of all processes, so each task of its name gets them.
void AddReaders(const Report& report, SourcesByName* all) {
  for (const Channel& channel : report.channels()) {
    for (const Consumer& reader : channel.consumers()) {
      if (!all->contains(reader.name())) {
        AddEntry(reader.name(), all);
      }
      for (SubjectSources& sources : all->at(reader.name())) {
        sources.readings.push_back({&channel, &reader});
        if (sources.title == sources.name) {
          AddPaths(reader.paths(), &sources);
        }
      }
    }
  }
}

void AddChannelsAndChains(const Report& report, SourcesByName* all) {
  absl::flat_hash_map<absl::string_view, std::set<absl::string_view>>
      paths_by_channel;
  for (const Channel& channel : report.channels()) {
    SubjectSources& sources = AddEntry(channel.name(), all);
    sources.channel = &channel;
    AddPaths(channel.writer_paths(), &sources);
    for (const Reader& reader : channel.readers()) {
      sources.paths.insert(reader.path());
    }
    paths_by_channel[channel.name()] = sources.paths;
  }
  std::set<std::string> followed;
  for (const Chain& chain : report.chains()) {
    // Two requests may share a way.
    if (const std::string name = FullNameOf(chain);
        followed.insert(name).second) {
      SubjectSources& sources = AddEntry(name, all);
      sources.chain = &chain;
      for (const std::string& channel : chain.channels()) {
        AddPaths(paths_by_channel[channel], &sources);
      }
    }
  }
}

}  // namespace

SubjectIndex::SubjectIndex(const Report& report, Room room, page::Page* page) {
  AddModules(report, page);
  SourcesByName all;
  AddTasks(report, &all);
  AddReaders(report, &all);
  AddChannelsAndChains(report, &all);
  for (const std::string& name : NamesByInterest(report)) {
    for (SubjectSources& sources : all[name]) {
      Add(std::move(sources), &room, page);
    }
  }
  for (const Exhibit& exhibit : report.exhibits()) {
    if (const std::optional<int> subject = Find(exhibit.explanation())) {
      sources_[*subject].exhibits.push_back(&exhibit);
    }
  }
}

void SubjectIndex::AddModules(const Report& report, page::Page* page) {
  absl::flat_hash_map<absl::string_view, int> by_name;
  for (const Process& process : report.processes()) {
    absl::string_view name =
        process.module().empty() ? process.label() : process.module();
    name.remove_prefix(name.rfind('/') + 1);
    const auto [entry, is_new] =
        by_name.try_emplace(name, page->modules_size());
    page::Module* module =
        is_new ? page->add_modules() : page->mutable_modules(entry->second);
    module->set_name(std::string(name));
    module_by_path_[process.path()] = entry->second;
    if (process.has_early_end()) {
      module->set_fault(absl::StrCat(HasDiedEarly(process) ? "died" : "ended",
                                     " at ",
                                     RelativeTime(report, process.end_ns())));
    } else if (process.stops() > 0 && module->fault().empty()) {
      module->set_fault("stopped for " +
                        FormatDuration(process.longest_stop().length_ns()));
    }
  }
  for (const Channel& channel : report.channels()) {
    std::set<int> writers;
    for (const std::string& path : channel.writer_paths()) {
      writers.insert(ModuleOf(path));
    }
    for (const int writer : writers) {
      page->mutable_modules(writer)->set_channels(
          page->modules(writer).channels() + 1);
    }
  }
}

void SubjectIndex::Add(SubjectSources sources, Room* room, page::Page* page) {
  ++count_in_report_;
  std::set<int> modules;
  for (const absl::string_view path : sources.paths) {
    modules.insert(ModuleOf(path));
  }
  const bool has_own_title = sources.title != sources.name;
  if (!room->Take(kSubjectBytes +
                  BytesInPage(sources.title) * (has_own_title ? 2 : 1) +
                  8 * modules.size())) {
    return;
  }
  const auto [kind, about] =
      sources.chain != nullptr ? std::pair(page::Subject::CHAIN, About::kChain)
      : sources.channel != nullptr
          ? std::pair(page::Subject::CHANNEL, About::kChannel)
          : std::pair(page::Subject::TASK, About::kTask);
  by_name_[{about, sources.name}].push_back(page->subjects_size());
  if (has_own_title) {
    by_name_[{about, sources.title}].push_back(page->subjects_size());
  }
  page::Subject* subject = page->add_subjects();
  subject->set_kind(kind);
  subject->set_title(sources.title);
  subject->set_name(has_own_title ? sources.name : "");
  *subject->mutable_modules() = {modules.begin(), modules.end()};
  sources_.push_back(std::move(sources));
}

std::optional<int> SubjectIndex::Find(const About& about) const {
  const auto found = by_name_.find(std::pair(about.kind, about.name));
  if (found == by_name_.end()) {
    return std::nullopt;
  }
  const auto there = absl::c_find_if(found->second, [&](int subject) {
    return sources_[subject].paths.count(about.path) > 0;
  });
  return there != found->second.end() ? *there : found->second.front();
}

std::optional<int> SubjectIndex::Find(const Explanation& explanation) const {
  switch (explanation.subject()) {
    case Explanation::CHAIN:
      return Find({About::kChain, explanation.name()});
    case Explanation::CHANNEL:
      return Find({About::kChannel, explanation.name()});
    case Explanation::PROCESS:
      return std::nullopt;
    default:
      return Find(
          {About::kTask, explanation.name(),
           explanation.steps().empty() ? "" : explanation.steps(0).path()});
  }
}

}  // namespace apollo::cyber::perf
