#include "cyber/event/retention.h"

#include <fcntl.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "cyber/event/part_files.h"
#include "cyber/event/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

std::vector<size_t> SelectExpired(const std::vector<MetaSummary>& parts,
                                  const MetaSummary& own,
                                  const Retention& retention) {
  if (retention.max_files == 0) {
    return {};
  }
  std::set<std::pair<uint64_t, uint64_t>> near_mark;
  for (const MetaSummary& part : parts) {
    if (part.marked) {
      near_mark.insert({{part.run_id, part.number - 1},
                        {part.run_id, part.number},
                        {part.run_id, part.number + 1}});
    }
  }

  // The clock may have been set back, so it orders only the earlier runs.
  const auto recency = [&](size_t i) {
    return std::make_tuple(parts[i].run_id == own.run_id, parts[i].started_ns,
                           parts[i].run_id, parts[i].number);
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
    const bool in_use = part.run_id == own.run_id && part.number >= own.number;
    if (near_mark.count({part.run_id, part.number}) > 0 &&
        kept_for_marks < retention.max_marked_files) {
      ++kept_for_marks;
    } else if (in_use || kept < retention.max_files) {
      ++kept;
    } else {
      expired.push_back(i);
    }
  }
  std::reverse(expired.begin(), expired.end());
  return expired;
}

void DeleteExpired(const RunInfo& run, uint64_t current_part,
                   const Retention& retention) {
  const File directory(run.directory, O_RDONLY | O_DIRECTORY);
  std::vector<PartPaths> paths;
  std::vector<MetaSummary> parts;
  for (const PartPaths& path : PartPaths::List(run.directory)) {
    const File meta(path.meta(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    MetaSummary part;
    if (SummarizeMeta(meta.Read(kMaxMetaBytes), &part) &&
        part.program == run.program &&
        (part.run_id == run.run_id ||
         !directory.IsLocked(RunLockByte(part.run_id)))) {
      paths.push_back(path);
      parts.push_back(part);
    }
  }
  const MetaSummary own = {run.program, run.run_id, run.started_ns,
                           current_part, false};
  for (const size_t i : SelectExpired(parts, own, retention)) {
    paths[i].Remove();
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
