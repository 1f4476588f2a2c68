#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_READING_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_READING_H_

// For tests: reading traces as far as their merged events.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

inline std::string DescribeUsage(const Event& note) {
  if (note.part == UsagePart::kPlace) {
    return absl::StrCat("thread ", note.place.thread, " on ",
                        note.place.first_cpu, ">", note.place.last_cpu);
  }
  if (note.part == UsagePart::kBlocking) {
    return absl::StrCat("faults ", note.blocking.major_faults, " blocked_on ",
                        note.blocking.blocked_on,
                        note.blocking.is_undivided ? " undivided" : "");
  }
  constexpr const char* kTimes[] = {"",      "",       "cpu",    "preempted",
                                    "ready", "period", "waited", "taken"};
  return absl::StrCat(kTimes[static_cast<int>(note.part)], " ", note.length_ns);
}

// Gives the id or the kind of note; the name, with any @writer and >reader; the
// seq, the processor/state or the work time; the stamp; and a send's role.
inline std::string Describe(const Event& event, const Source& source) {
  if (event.role == Role::kUsage) {
    return absl::StrCat(DescribeUsage(event), " ", event.stamp_ns);
  }
  if (event.role == Role::kStop || event.role == Role::kStopBound) {
    return absl::StrCat(event.role == Role::kStop ? "stop " : "at most ",
                        event.length_ns, " ", event.stamp_ns);
  }
  std::string text = event.role == Role::kCause    ? "cause"
                     : event.role == Role::kOrigin ? "origin"
                                                   : absl::StrCat(event.id);
  text.append(" ").append(source.name);
  if (source.writer_id != 0) {
    absl::StrAppend(&text, "@", source.writer_id);
  }
  if (!source.reader.empty()) {
    text.append(">").append(source.reader);
  }
  if (event.type == EventType::TRANS_EVENT) {
    absl::StrAppend(&text, " ", event.seq);
  } else if (event.role == Role::kOrigin) {
    absl::StrAppend(&text, " ", event.length_ns);
  } else {
    absl::StrAppend(&text, " ", event.scheduling.processor, "/",
                    static_cast<int>(event.scheduling.state));
  }
  return absl::StrCat(text, " ", event.stamp_ns,
                      event.role == Role::kSendWithCauses       ? " all"
                      : event.role == Role::kSendWithSomeCauses ? " some"
                                                                : "");
}

// Reads some paths to their end.
struct Reading {
  explicit Reading(const std::vector<std::string>& paths) {
    absl::StatusOr<Catalog> found = Catalog::FromPaths(paths);
    error = std::string{found.status().message()};
    if (!found.ok()) {
      return;
    }
    catalog = *std::move(found);
    AlignClocks(&catalog);
    Merger merger(catalog, Growth::kNone);
    std::vector<Source> sources;
    const absl::Status status = ReadAhead(&merger, [&](const Batch& batch) {
      sources.insert(sources.end(), batch.new_sources.begin(),
                     batch.new_sources.end());
      for (const Event& event : batch.events) {
        stamps.push_back(event.stamp_ns);
        events.push_back(Describe(event, sources[event.source]));
      }
    });
    error = std::string{status.message()};
    tally = merger.TallyOf(file());
  }

  const TraceFile& file() const {
    return catalog.processes().at(0).parts.front();
  }

  Catalog catalog;
  // This is of the first file.
  FileTally tally;
  std::string error;
  std::vector<std::string> events;
  std::vector<int64_t> stamps;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TESTING_TEST_READING_H_
