// libFuzzer writes traces and .meta files, in turn and with a form feed between
// them. An input that begins like a frame is one .trace file instead. Whatever
// they hold, the report must be sound or the refusal explained, a page must be
// made of it, and conversion must not change a byte of text.

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"

#include "cyber/event/format/compact_frame.h"
#include "cyber/testing/file_contents.h"
#include "cyber/tools/cyber_perf/convert/convert.h"
#include "cyber/tools/cyber_perf/html/report_page.h"
#include "cyber/tools/cyber_perf/report/analyze.h"
#include "cyber/tools/cyber_perf/testing/test_trace.h"

namespace apollo::cyber::perf {
namespace {

using test_support::ReadFile;

bool IsSound(const Distribution& d) {
  return d.count() == 0 ||
         (d.min_ns() <= d.p50_ns() && d.p50_ns() <= d.p99_ns() &&
          d.p99_ns() <= d.max_ns() && d.min_ns() <= d.mean_ns() &&
          d.mean_ns() <= d.max_ns());
}

bool IsSound(const Report& report) {
  bool is_sound = true;
  for (const Channel& channel : report.channels()) {
    is_sound &= IsSound(channel.latency()) && IsSound(channel.period()) &&
                channel.latency().count() <= channel.received() &&
                channel.lost() >= 0 &&
                channel.lost() <= channel.sent() * channel.readers_size();
  }
  for (const Task& task : report.tasks()) {
    is_sound &= IsSound(task.run_time()) && IsSound(task.wait()) &&
                IsSound(task.cpu_time()) &&
                task.cpu_time().max_ns() <= task.run_time().max_ns() &&
                task.preempted_time().min_ns() >= 0 &&
                task.blocked_time().min_ns() >= 0 &&
                task.cpu_load() <= task.load();
  }
  for (const Chain& chain : report.chains()) {
    is_sound &= IsSound(chain.latency());
  }
  return is_sound;
}

void WriteFiles(const std::string& bytes, const TestDirectory& directory) {
  if (absl::StartsWith(bytes, event::kFrameMarker)) {
    // Otherwise hardly a mutation would get past the checksums.
    directory.Add("a", TraceFormat::kCompact, WithRightChecksums(bytes));
    return;
  }
  std::istringstream files(bytes);
  std::string stem = "a";
  for (std::string data; stem < "e" && std::getline(files, data, '\f');) {
    std::string meta;
    std::getline(files, meta, '\f');
    directory.Add(stem, data, meta);
    ++stem[0];
  }
}

bool SurvivesConversion(const TestDirectory& original) {
  const TestDirectory compact, text;
  Convert({original.path()}, TraceFormat::kCompact, compact.path())
      .IgnoreError();
  Convert({compact.path()}, TraceFormat::kText, text.path()).IgnoreError();
  const std::string data = ReadFile(original.path() + "/cyber_perf_a.data");
  return data.empty() || FormatOf("", data) == TraceFormat::kCompact ||
         (ReadFile(text.path() + "/cyber_perf_a.data") == data &&
          ReadFile(text.path() + "/cyber_perf_a.meta") ==
              ReadFile(original.path() + "/cyber_perf_a.meta"));
}

bool IsHandled(const std::string& bytes) {
  const TestDirectory directory;
  WriteFiles(bytes, directory);
  if (!SurvivesConversion(directory)) {
    return false;
  }
  AnalysisOptions options;
  options.detailed = true;
  options.causes.emplace();
  absl::StatusOr<Report> report = Analyze({directory.path()}, options);
  if (report.ok() && IsSound(*report) && report->channels_size() > 1) {
    options.chains = {{report->channels(1).name(), report->channels(0).name()}};
    report = Analyze({directory.path()}, options);
  }
  if (!report.ok()) {
    return !report.status().message().empty();
  }
  options.for_page = options.main_paths = true;
  const absl::StatusOr<Report> for_page = Analyze({directory.path()}, options);
  return IsSound(*report) && for_page.ok() &&
         BytesInPage(PageOf(*for_page, {})) <= Room::kPageBytes;
}

}  // namespace
}  // namespace apollo::cyber::perf

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (!apollo::cyber::perf::IsHandled({data, data + size})) {
    std::abort();
  }
  return 0;
}
