#ifndef CYBER_EVENT_OUTPUT_STORED_PARTS_H_
#define CYBER_EVENT_OUTPUT_STORED_PARTS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/event/format/part_info.h"
#include "cyber/event/output/part_files.h"

namespace apollo {
namespace cyber {
namespace event {

// A part that some process has left in a trace directory, or is writing there.
struct StoredPart {
  // Returns whether it is the last part of a process that died.
  bool is_crash() const {
    return has_meta && !is_run_alive && (meta.recovered || !meta.closed);
  }

  PartPaths paths;
  uint64_t bytes = 0;
  uint64_t modified_ns = 0;
  // Without this, `meta` means nothing. Stock Cyber RT writes no .meta file.
  bool has_meta = false;
  MetaSummary meta = {};
  bool is_run_alive = false;
  // It is being written, or has a .meta file that cannot be opened.
  bool is_in_use = false;
};

// A crash belongs to a loop if its program had crashed within this time before.
constexpr uint64_t kCrashLoopNs = uint64_t{10} * 60 * 1000000000;

// Returns the parts in `directory`, oldest first. Each crash has its
// `first_crash`, which this adds to a .meta file that lacks it: once earlier
// crashes have been deleted, nothing else could tell.
std::vector<StoredPart> ReadStoredParts(const std::string& directory);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_STORED_PARTS_H_
