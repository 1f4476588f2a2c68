#include "cyber/tools/cyber_perf/export/recording_names.h"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "cyber/event/format/part_info.h"
#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/machine_clock.h"

namespace apollo::cyber::perf {

namespace {

// Returns the start of each process by its own machine's clock, since an
// estimated correction varies with the flags and with what was read.
std::map<std::string, int64_t> OwnStartsByPath(const Report& report) {
  std::map<std::string, int64_t> starts;
  for (const Process& process : report.processes()) {
    starts[process.path()] = process.begin_ns();
  }
  for (const ClockCorrection& correction : report.clock_corrections()) {
    int64_t since_ns = kMaxStampNs;
    for (const std::string& path : correction.paths()) {
      since_ns = starts[path] > 0 ? std::min(since_ns, starts[path]) : since_ns;
    }
    const OffsetLine offset = {since_ns, correction.offset_ns(),
                               correction.drift_ppm() / 1e6};
    for (const std::string& path : correction.paths()) {
      if (int64_t& start_ns = starts[path]; start_ns > 0) {
        start_ns = Shifted(start_ns, offset.At(start_ns));
      }
    }
  }
  return starts;
}

struct Start {
  // A process without a single stamp has no start, and comes last.
  auto Order() const {
    return std::tuple(at_ns == 0, at_ns, process->machine_id(), process->pid());
  }

  const Process* process;
  int64_t at_ns;
};

std::string NameAfter(const Start& start) {
  constexpr size_t kUpToSeconds = sizeof("2031-05-04T12:00:00") - 1;
  const std::string date = Time(static_cast<uint64_t>(start.at_ns))
                               .ToRfc3339()
                               .substr(0, kUpToSeconds);
  const Process& first = *start.process;
  // Undoing a drift is not exact to the nanosecond, so that counts only where
  // no id tells the machines apart.
  const uint64_t hash = event::StableHash(absl::StrCat(
      first.machine_id(), "\n", first.host(), "\n", first.pid(), "\n",
      first.machine_id().empty() ? absl::StrCat(start.at_ns) : date));
  return absl::StrCat(absl::StrReplaceAll(date, {{"-", ""}, {":", ""}}), "Z-",
                      event::HexId(hash));
}

}  // namespace

std::map<int, std::string> NameRecordings(const Report& report) {
  const std::map<std::string, int64_t> starts = OwnStartsByPath(report);
  std::map<int, Start> firsts;
  for (const Process& process : report.processes()) {
    const Start start = {&process, starts.at(process.path())};
    Start& first = firsts.emplace(process.recording(), start).first->second;
    if (start.Order() < first.Order()) {
      first = start;
    }
  }
  std::map<int, std::string> names;
  for (const auto& [recording, first] : firsts) {
    names[recording] = NameAfter(first);
  }
  return names;
}

}  // namespace apollo::cyber::perf
