#include "cyber/tools/cyber_perf/export/recording_names.h"

#include <cstdint>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "cyber/event/format/part_info.h"
#include "cyber/time/time.h"

namespace apollo::cyber::perf {

namespace {

// A process without a single stamp has no start, and comes last.
auto StartingOrder(const Process& process) {
  return std::tuple(process.begin_ns() == 0, process.begin_ns(),
                    process.machine_id(), process.pid());
}

std::string NameAfter(const Process& first) {
  constexpr size_t kUpToSeconds = sizeof("2031-05-04T12:00:00") - 1;
  const std::string start = Time(static_cast<uint64_t>(first.begin_ns()))
                                .ToRfc3339()
                                .substr(0, kUpToSeconds);
  const uint64_t hash = event::StableHash(
      absl::StrCat(first.machine_id(), "\n", first.host(), "\n", first.pid(),
                   "\n", first.begin_ns()));
  return absl::StrCat(absl::StrReplaceAll(start, {{"-", ""}, {":", ""}}), "Z-",
                      event::HexId(hash));
}

}  // namespace

std::map<int, std::string> NameRecordings(const Report& report) {
  std::map<int, const Process*> firsts;
  for (const Process& process : report.processes()) {
    const Process*& first = firsts[process.recording()];
    if (first == nullptr || StartingOrder(process) < StartingOrder(*first)) {
      first = &process;
    }
  }
  std::map<int, std::string> names;
  for (const auto& [recording, first] : firsts) {
    names[recording] = NameAfter(*first);
  }
  return names;
}

}  // namespace apollo::cyber::perf
