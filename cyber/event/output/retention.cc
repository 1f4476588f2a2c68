#include "cyber/event/output/retention.h"

#include <fcntl.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "cyber/event/os/posix_file.h"
#include "cyber/event/output/part_files.h"

namespace apollo {
namespace cyber {
namespace event {

std::vector<size_t> PartPruner::SelectExpired(
    const std::vector<MetaSummary>& parts, uint64_t current_part) const {
  std::set<std::pair<uint64_t, uint64_t>> near_mark;
  for (const MetaSummary& part : parts) {
    if (part.marked) {
      near_mark.insert({{part.run_id, part.number - 1},
                        {part.run_id, part.number},
                        {part.run_id, part.number + 1}});
    }
  }

  // A part with a greater key is newer.
  const auto recency = [&](size_t i) {
    const MetaSummary& part = parts[i];
    const bool is_own = part.run_id == run_.run_id;
    return std::make_tuple(
        is_own ? part.number : ended_during_part_.at(part.run_id), is_own,
        part.started_ns, part.run_id, part.number);
  };
  std::vector<size_t> newest_first(parts.size());
  std::iota(newest_first.begin(), newest_first.end(), 0);
  std::sort(newest_first.begin(), newest_first.end(),
            [&](size_t a, size_t b) { return recency(a) > recency(b); });

  std::vector<size_t> expired;
  uint32_t kept = 0;
  uint32_t kept_for_marks = 0;
  for (const size_t i : newest_first) {
    const MetaSummary& part = parts[i];
    const bool in_use =
        part.run_id == run_.run_id && part.number >= current_part;
    if (near_mark.count({part.run_id, part.number}) > 0 &&
        kept_for_marks < retention_.max_marked_files) {
      ++kept_for_marks;
    } else if (in_use || kept < retention_.max_files) {
      ++kept;
    } else {
      expired.push_back(i);
    }
  }
  std::reverse(expired.begin(), expired.end());
  return expired;
}

void PartPruner::Prune(uint64_t current_part) {
  const File directory(run_.directory, O_RDONLY | O_DIRECTORY);
  std::vector<PartPaths> paths;
  std::vector<MetaSummary> parts;
  for (const PartPaths& path : PartPaths::List(run_.directory)) {
    const File meta(path.meta(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    MetaSummary part;
    if (SummarizeMeta(meta.Read(kMaxMetaBytes), &part) &&
        part.program == run_.program &&
        (part.run_id == run_.run_id ||
         !directory.IsLocked(RunLockByte(part.run_id)))) {
      paths.push_back(path);
      parts.push_back(part);
    }
  }
  const uint64_t if_newly_found = has_scanned_ ? current_part : 0;
  std::map<uint64_t, uint64_t> ended_during_part;
  for (const MetaSummary& part : parts) {
    const auto known = ended_during_part_.find(part.run_id);
    ended_during_part[part.run_id] =
        known != ended_during_part_.end() ? known->second : if_newly_found;
  }
  ended_during_part_ = std::move(ended_during_part);
  has_scanned_ = true;

  for (const size_t i : SelectExpired(parts, current_part)) {
    paths[i].Remove();
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
