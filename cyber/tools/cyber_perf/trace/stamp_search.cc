#include "cyber/tools/cyber_perf/trace/stamp_search.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/compact_reader.h"
#include "cyber/tools/cyber_perf/trace/file_tally.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/text_decoder.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kProbeBytes = 1024;

bool HasClockSteps(const TraceFile& file) {
  return file.meta && !file.meta->steps.empty();
}

// Returns the time, on the timeline, of the first events after `offset`. It is
// the median of a few stamps, since a caller may supply any stamp.
std::optional<int64_t> TimeAt(const TraceFile& file, const InputFile& input,
                              uint64_t offset) {
  for (size_t size = kProbeBytes; size <= kMaxReadBytes; size *= 8) {
    Block block(size);
    input.Read(offset, &block).IgnoreError();
    std::vector<int64_t> stamps_ns =
        file.format == TraceFormat::kText
            ? TextDecoder::FindStamps(block.bytes())
            : CompactReader::FindStamps(block.view());
    if (!stamps_ns.empty()) {
      const auto median =
          stamps_ns.begin() + static_cast<ptrdiff_t>(stamps_ns.size() / 2);
      absl::c_nth_element(stamps_ns, median);
      return StampOnTimeline(file, *median).end_ns;
    }
    if (block.reaches_end()) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

uint64_t OffsetBefore(const TraceFile& file, int64_t stamp_ns) {
  const auto input = InputFile::Open(file.path);
  if (!input.ok() || HasClockSteps(file)) {
    return 0;
  }
  uint64_t low = 0;
  for (uint64_t high = file.size; high - low > kProbeBytes;) {
    const uint64_t middle = low + (high - low) / 2;
    const std::optional<int64_t> time_ns = TimeAt(file, **input, middle);
    const bool is_before =
        time_ns && *time_ns < stamp_ns - FileTally::kSuspectStepBackNs;
    (is_before ? low : high) = middle;
  }
  return low;
}

bool RisesAround(const TraceFile& file, uint64_t offset) {
  const auto input = InputFile::Open(file.path);
  if (!input.ok() || HasClockSteps(file)) {
    return input.ok();
  }
  std::vector<uint64_t> places = {0, offset,
                                  file.size - std::min(file.size, kProbeBytes)};
  for (uint64_t distance = 4 * kProbeBytes; distance < file.size;
       distance *= 2) {
    places.push_back(offset - std::min(offset, distance));
    places.push_back(std::min(offset + distance, places[2]));
  }
  absl::c_sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  int64_t previous_ns = 0;
  for (const uint64_t place : places) {
    const int64_t time_ns = TimeAt(file, **input, place).value_or(previous_ns);
    if (previous_ns - time_ns > FileTally::kSuspectStepBackNs) {
      return false;
    }
    previous_ns = time_ns;
  }
  return true;
}

}  // namespace apollo::cyber::perf
