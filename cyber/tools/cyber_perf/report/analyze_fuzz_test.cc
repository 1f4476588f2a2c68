// libFuzzer writes traces and .meta files, in turn and with a form feed between
// them. Whatever they hold, the report must be sound or the refusal explained.

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/report/analyze.h"
#include "cyber/tools/cyber_perf/testing/test_trace.h"

namespace apollo::cyber::perf {
namespace {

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
    is_sound &= IsSound(task.run_time()) && IsSound(task.wait());
  }
  for (const Chain& chain : report.chains()) {
    is_sound &= IsSound(chain.latency());
  }
  return is_sound;
}

bool IsHandled(const std::string& bytes) {
  const TestDirectory directory;
  std::istringstream files(bytes);
  std::string stem = "a";
  for (std::string data; stem < "e" && std::getline(files, data, '\f');) {
    std::string meta;
    std::getline(files, meta, '\f');
    directory.Add(stem, data, meta);
    ++stem[0];
  }
  AnalysisOptions options;
  options.detailed = true;
  absl::StatusOr<Report> report = Analyze({directory.path()}, options);
  if (report.ok() && IsSound(*report) && report->channels_size() > 1) {
    options.chains = {{report->channels(1).name(), report->channels(0).name()}};
    report = Analyze({directory.path()}, options);
  }
  return report.ok() ? IsSound(*report) : !report.status().message().empty();
}

}  // namespace
}  // namespace apollo::cyber::perf

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (!apollo::cyber::perf::IsHandled({data, data + size})) {
    std::abort();
  }
  return 0;
}
