#include "cyber/event/output/stored_parts.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <map>
#include <utility>

#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

bool ReadMeta(StoredPart* part) {
  const File meta(part->paths.meta(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  part->is_in_use = !meta.is_open() && errno != ENOENT;
  part->has_meta = SummarizeMeta(meta.Read(kMaxMetaBytes), &part->meta);
  return part->has_meta;
}

StoredPart Read(const PartPaths& paths, const File& locks) {
  StoredPart part;
  part.paths = paths;
  part.bytes = paths.Bytes();
  part.modified_ns = paths.ModifiedNs();
  if (ReadMeta(&part)) {
    part.is_run_alive = locks.IsLocked(RunLockByte(part.meta.run_id));
    part.is_in_use = part.is_run_alive && !part.meta.closed;
  }
  if (part.is_crash() && !part.meta.closed) {
    ReadMeta(&part);  // The process may have exited since the first reading.
  }
  return part;
}

// Two processes that do this at once write the same bytes to the same place.
void SaveFirstCrash(const StoredPart& crash) {
  const File meta(crash.paths.meta(), O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  const std::string text = meta.Read(kMaxMetaBytes);
  const std::string line = FormatFirstCrash(crash.meta.first_crash);
  MetaSummary summary;
  if (SummarizeMeta(text, &summary) && !summary.has_first_crash &&
      meta.WriteAt(text.size(), {line.data(), line.size()}) < line.size()) {
    meta.Truncate(text.size());
  }
}

void FindFirstCrashes(std::vector<StoredPart>* oldest_first) {
  std::map<uint64_t, uint64_t> last_crash_ns_by_program;
  for (StoredPart& part : *oldest_first) {
    if (!part.is_crash()) {
      continue;
    }
    const uint64_t previous_ns = std::exchange(
        last_crash_ns_by_program[part.meta.program], part.modified_ns);
    if (!part.meta.has_first_crash) {
      part.meta.first_crash =
          part.modified_ns - previous_ns > kCrashLoopNs || previous_ns == 0;
      SaveFirstCrash(part);
    }
  }
}

}  // namespace

std::vector<StoredPart> ReadStoredParts(const std::string& directory) {
  const File locks(directory, O_RDONLY | O_DIRECTORY);
  std::vector<StoredPart> parts;
  for (const PartPaths& paths : PartPaths::List(directory)) {
    parts.push_back(Read(paths, locks));
  }
  // A part from the future was written before the clock was set back, and so is
  // older than the rest. The margin allows for a file server's clock.
  const std::chrono::nanoseconds future =
      std::chrono::system_clock::now().time_since_epoch() +
      std::chrono::minutes(1);
  const auto recency = [&future](const StoredPart& part) {
    return std::make_pair(
        part.modified_ns < static_cast<uint64_t>(future.count()),
        part.modified_ns);
  };
  std::stable_sort(parts.begin(), parts.end(),
                   [&](const StoredPart& a, const StoredPart& b) {
                     return recency(a) < recency(b);
                   });
  FindFirstCrashes(&parts);
  return parts;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
