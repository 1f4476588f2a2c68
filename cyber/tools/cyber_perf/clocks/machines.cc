#include "cyber/tools/cyber_perf/clocks/machines.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

namespace apollo::cyber::perf {

namespace {

// Less of an id than this could be the misspelt name of a host.
constexpr size_t kShortestIdPrefix = 4;
constexpr size_t kMaxNamesListed = 10;

struct Group {
  // It is null for a folder.
  const Meta* meta;
  Machine machine;
};

std::vector<Group> GroupByMeta(const Catalog& catalog) {
  std::vector<Group> groups;
  for (size_t i = 0; i < catalog.processes().size(); ++i) {
    const Meta* meta = MetaOf(catalog.processes()[i]);
    if (meta == nullptr) {
      continue;
    }
    auto group = absl::c_find_if(groups, [&](const Group& known) {
      return known.meta->SharesMachineWith(*meta);
    });
    if (group == groups.end()) {
      group = groups.insert(group, {meta, {}});
    } else if (!meta->machine_id.empty()) {
      group->meta = meta;
    }
    group->machine.processes.push_back(static_cast<int>(i));
  }
  std::map<std::string, int> uses;
  for (const Group& group : groups) {
    ++uses[group.meta->host];
  }
  for (auto& [meta, machine] : groups) {
    machine.name = "host " + meta->host;
    if (uses[meta->host] > 1) {
      absl::StrAppend(&machine.name, " (machine ", meta->machine_id, ")");
    }
  }
  return groups;
}

// Containers on one machine may have different names.
bool HasName(const Group& group, const std::string& name,
             const Catalog& catalog) {
  return group.meta != nullptr &&
         (group.meta->machine_id == name ||
          (name.size() >= kShortestIdPrefix &&
           absl::StartsWith(group.meta->machine_id, name)) ||
          absl::c_any_of(group.machine.processes, [&](int process) {
            return MetaOf(catalog.processes()[process])->host == name;
          }));
}

Machine FolderNamed(const std::string& name, const Catalog& catalog) {
  Machine folder;
  folder.name = "folder " + name;
  for (size_t i = 0; i < catalog.processes().size(); ++i) {
    const TraceProcess& process = catalog.processes()[i];
    if (MetaOf(process) == nullptr &&
        std::filesystem::path(process.path).parent_path().filename() == name) {
      folder.processes.push_back(static_cast<int>(i));
    }
  }
  return folder;
}

std::string ListOf(std::vector<std::string> names) {
  if (names.size() > kMaxNamesListed) {
    names.resize(kMaxNamesListed);
    names.emplace_back("more");
  }
  return absl::StrJoin(names, ", ");
}

absl::Status Give(const GivenOffsets::Host& given, const Catalog& catalog,
                  std::vector<Group>* groups) {
  std::vector<std::string> all_names;
  std::vector<std::string> fitting_names;
  Machine* machine = nullptr;
  for (Group& group : *groups) {
    all_names.push_back(group.machine.name);
    if (HasName(group, given.name, catalog)) {
      fitting_names.push_back(group.machine.name);
      machine = &group.machine;
    }
  }
  if (fitting_names.size() > 1) {
    return Error("--clock-offset: '", given.name, "' fits ",
                 ListOf(fitting_names),
                 ". Give the beginning of one machine's id instead.");
  }
  if (machine == nullptr) {
    Machine folder = FolderNamed(given.name, catalog);
    if (folder.processes.empty()) {
      return Error("--clock-offset: the traces have no host '", given.name,
                   "'. ",
                   all_names.empty()
                       ? "They have no .meta files, so name a folder of them."
                       : "They have " + ListOf(all_names) + ".");
    }
    groups->push_back({nullptr, std::move(folder)});
    machine = &groups->back().machine;
  }
  if (machine->given_offset_ns) {
    return Error("--clock-offset is given twice for ", machine->name, ".");
  }
  machine->given_offset_ns = given.offset_ns;
  return absl::OkStatus();
}

}  // namespace

const Meta* MetaOf(const TraceProcess& process) {
  for (const TraceFile& part : process.parts) {
    if (part.meta) {
      return &*part.meta;
    }
  }
  return nullptr;
}

absl::StatusOr<Machines> Machines::Of(const Catalog& catalog,
                                      const GivenOffsets& given) {
  std::vector<Group> groups = GroupByMeta(catalog);
  for (const GivenOffsets::Host& host : given.hosts) {
    CYBER_PERF_RETURN_IF_ERROR(Give(host, catalog, &groups));
  }
  Machines machines;
  for (Group& group : groups) {
    machines.all.push_back(std::move(group.machine));
  }
  absl::c_stable_sort(machines.all, [](const Machine& a, const Machine& b) {
    return a.processes.size() != b.processes.size()
               ? a.processes.size() > b.processes.size()
               : a.name < b.name;
  });

  for (const TraceProcess& process : catalog.processes()) {
    TimeSpan& life = machines.life_of.emplace_back();
    for (const TraceFile& part : process.parts) {
      life.Cover(part.has_stamps ? SpanOnTimeline(part) : TimeSpan());
    }
  }
  machines.machine_of.assign(catalog.processes().size(), kNone);
  for (size_t index = 0; index < machines.all.size(); ++index) {
    Machine& machine = machines.all[index];
    for (const int process : machine.processes) {
      machines.machine_of[process] = static_cast<int>(index);
      machine.life.Cover(machines.life_of[process]);
    }
  }
  return machines;
}

}  // namespace apollo::cyber::perf
