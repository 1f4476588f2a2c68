#include "cyber/event/output/retention.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace apollo {
namespace cyber {
namespace event {

namespace {

using PartId =
    std::pair<uint64_t, uint64_t>;  // A run's id and a part's number.

// Crashes have an allowance of their own, or a power cut each evening would
// push out every mark within days.
constexpr uint32_t kMaxCrashFiles = 6;

PartId IdOf(const StoredPart& part, int offset = 0) {
  return {part.meta.run_id, part.meta.number + offset};
}

// Returns the newest parts that have `is_incident` or are next to one that
// does, and at most `limit` of each program.
template <typename Predicate>
std::set<PartId> Around(const std::vector<StoredPart>& newest_first,
                        uint32_t limit, Predicate is_incident) {
  std::set<PartId> near;
  for (const StoredPart& part : newest_first) {
    if (part.has_meta && is_incident(part)) {
      near.insert({IdOf(part, -1), IdOf(part), IdOf(part, 1)});
    }
  }
  std::set<PartId> newest;
  std::map<uint64_t, uint32_t> count_by_program;
  for (const StoredPart& part : newest_first) {
    if (part.has_meta && near.count(IdOf(part)) > 0 &&
        ++count_by_program[part.meta.program] <= limit) {
      newest.insert(IdOf(part));
    }
  }
  return newest;
}

// Moves the parts that are kept for incidents to the front, and returns how
// many they are. Both groups keep their order.
size_t PutIncidentsFirst(uint32_t max_marked_files,
                         std::vector<StoredPart>* newest_first) {
  std::set<PartId> kept =
      Around(*newest_first, max_marked_files,
             [](const StoredPart& part) { return part.meta.marked; });
  std::set<uint64_t> crashed_programs;
  const std::set<PartId> crashes =
      Around(*newest_first, std::min(max_marked_files, kMaxCrashFiles),
             [&](const StoredPart& part) {
               const bool is_latest =
                   part.is_crash() &&
                   crashed_programs.insert(part.meta.program).second;
               return is_latest || (part.is_crash() && part.meta.first_crash);
             });
  kept.insert(crashes.begin(), crashes.end());
  const auto others = std::stable_partition(
      newest_first->begin(), newest_first->end(), [&](const StoredPart& part) {
        return part.has_meta && kept.count(IdOf(part)) > 0;
      });
  return others - newest_first->begin();
}

}  // namespace

void PartPruner::LimitProgram(uint64_t current_part) {
  if (retention_.max_files == 0) {
    return;
  }
  const auto is_own = [this](const StoredPart& part) {
    return part.meta.run_id == run_.run_id;
  };
  std::vector<StoredPart> parts = ReadStoredParts(run_.directory);
  parts.erase(std::remove_if(parts.begin(), parts.end(),
                             [&](const StoredPart& part) {
                               return !part.has_meta ||
                                      part.meta.program != run_.program ||
                                      (part.is_run_alive && !is_own(part));
                             }),
              parts.end());
  NoteEndedRuns(parts, current_part);

  const auto recency = [&](const StoredPart& part) {
    const MetaSummary& meta = part.meta;
    return std::make_tuple(
        is_own(part) ? meta.number : ended_during_part_.at(meta.run_id),
        is_own(part), meta.started_ns, meta.run_id, meta.number);
  };
  std::sort(parts.begin(), parts.end(),
            [&](const StoredPart& a, const StoredPart& b) {
              return recency(a) > recency(b);
            });
  const size_t kept = PutIncidentsFirst(retention_.max_marked_files, &parts) +
                      retention_.max_files;
  for (; parts.size() > kept; parts.pop_back()) {
    const StoredPart& oldest = parts.back();
    if (!is_own(oldest) || oldest.meta.number < current_part) {
      oldest.paths.Remove();
    }
  }
}

void PartPruner::NoteEndedRuns(const std::vector<StoredPart>& parts,
                               uint64_t current_part) {
  const uint64_t if_newly_found = has_scanned_ ? current_part : 0;
  std::map<uint64_t, uint64_t> ended_during_part;
  for (const StoredPart& part : parts) {
    const auto known = ended_during_part_.find(part.meta.run_id);
    ended_during_part[part.meta.run_id] =
        known != ended_during_part_.end() ? known->second : if_newly_found;
  }
  ended_during_part_ = std::move(ended_during_part);
  has_scanned_ = true;
}

bool PartPruner::LimitDirectory() const {
  if (retention_.max_directory_bytes == 0) {
    return true;
  }
  uint64_t total_bytes = 0;
  for (const PartPaths& paths : PartPaths::List(run_.directory)) {
    total_bytes += paths.Bytes();
  }
  if (total_bytes <= retention_.max_directory_bytes) {
    return true;
  }
  // Other processes may be deleting too, so the sizes are taken anew.
  std::vector<StoredPart> parts = ReadStoredParts(run_.directory);
  std::reverse(parts.begin(), parts.end());
  const size_t incidents =
      PutIncidentsFirst(retention_.max_marked_files, &parts);
  total_bytes = 0;
  uint64_t in_use_bytes = 0;
  for (const StoredPart& part : parts) {
    total_bytes += part.bytes;
    in_use_bytes += part.is_in_use ? part.bytes : 0;
  }
  // Incidents are not given up for a limit that cannot be met.
  const bool can_fit = in_use_bytes <= retention_.max_directory_bytes;
  for (; parts.size() > (can_fit ? 0 : incidents) &&
         total_bytes > retention_.max_directory_bytes;
       parts.pop_back()) {
    const StoredPart& part = parts.back();
    if (!part.is_in_use) {
      part.paths.Remove();
      total_bytes -= part.paths.Exist() ? 0 : part.bytes;
    }
  }
  return total_bytes <= retention_.max_directory_bytes;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
