#ifndef CYBER_EVENT_FORMAT_PART_INFO_H_
#define CYBER_EVENT_FORMAT_PART_INFO_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

// The contents of a .meta file. PerfMeta in perf_conf.proto explains the
// fields. These are plain structs of fixed size, so that they can live in the
// pool and outlast their process. Changing one needs a new kPoolVersion.

// Describes a run, which is everything that one process records. The strings
// end in a NUL.
struct RunInfo {
  uint64_t run_id;
  uint64_t program;
  uint64_t started_ns;
  int32_t pid;
  int32_t utc_offset_s;  // File names give the time in this zone.
  char process_name[128];
  char host[128];
  char command[512];
  char directory[4096];  // The trace directory, as an absolute path.
};

// Identifies the kernel that a run ran on. The text ends in a NUL, and is empty
// if the id is unknown.
struct MachineId {
  char text[40];
};

// A list of fixed capacity that counts the items for which it has no room.
template <typename T>
struct ShortList {
  static constexpr uint32_t kCapacity = 64;

  const T* begin() const { return items; }
  const T* end() const { return items + size; }
  bool full() const { return size == kCapacity; }

  void Add(const T& item) {
    if (full()) {
      ++omitted;
    } else {
      items[size++] = item;
    }
  }

  uint32_t size;
  uint32_t omitted;
  T items[kCapacity];
};

// A trace keeps this many bytes of the reason for a mark.
constexpr size_t kMaxReasonBytes = 128;

// Describes a part, which is one of the files that a run's trace is cut into.
struct PartInfo {
  struct Drop {
    uint64_t begin_ns;
    uint64_t end_ns;
    uint64_t count;
  };
  struct ClockStep {
    uint64_t before_ns;
    int64_t step_ns;
    uint64_t offset;
  };
  struct Mark {
    uint64_t stamp_ns;
    uint64_t reason_size;
    char reason[kMaxReasonBytes];
  };

  // Counts dropped events. A span that overlaps the previous one is merged with
  // it. If the list is full, its two closest spans are merged to make room.
  void AddDrop(const Drop& drop);
  void AddMark(uint64_t stamp_ns, Text reason);

  uint64_t opened_ns;  // The files are named after this time.
  uint64_t size;       // Bytes in the .data file, or 0 until it exists.
  uint64_t number;
  uint64_t written;
  uint64_t dropped;
  ShortList<Drop> drops;
  ShortList<ClockStep> clock_steps;
  ShortList<Mark> marks;
};

// The pauses of one part. Only the last can be in progress.
struct PauseList {
  struct Pause {
    uint64_t begin_ns;
    uint64_t end_ns;
  };
  // The `end_ns` of a pause that is in progress.
  static constexpr uint64_t kNoEnd = UINT64_MAX;

  bool is_paused() const {
    return spans.size > 0 && spans.items[spans.size - 1].end_ns == kNoEnd;
  }

  // Does nothing during a pause. If the list is full, its two closest pauses
  // are merged to make room.
  void Begin(uint64_t stamp_ns);
  // Does nothing unless a pause is in progress.
  void End(uint64_t stamp_ns);

  ShortList<Pause> spans;
};

// A part is kContinued if it is closed and another follows it.
enum class PartStatus { kOpen, kClosed, kContinued, kRecovered };

// FormatMeta() never returns more than this.
constexpr size_t kMaxMetaBytes = 64 * 1024;

// Returns a PerfMeta in protobuf's text format. It does not use protobuf,
// because a program may shut that library down before the last .meta file is
// written, and a forked child may find the library's locks held.
std::string FormatMeta(const RunInfo& run, const MachineId& machine,
                       const PartInfo& part, const PauseList& pauses,
                       PartStatus status);

// The fields of a .meta file that decide whether its part may be deleted.
struct MetaSummary {
  uint64_t program;
  uint64_t run_id;
  uint64_t started_ns;
  uint64_t number;
  bool marked;
  bool closed;
  bool recovered;
  // Whether the file has the field `first_crash`, and its value.
  bool has_first_crash;
  bool first_crash;
};

// Parses the output of FormatMeta(). Returns false if a field is missing.
bool SummarizeMeta(const std::string& text, MetaSummary* summary);

// Returns the line that gives a .meta file the field `first_crash`.
std::string FormatFirstCrash(bool first_crash);

// cyber_launch names a process that has no name "mainboard_default_<pid>",
// after its own process id. This takes that id out of a command line.
std::string WithoutLauncherPid(std::string command);

// Formats `id` as sixteen hexadecimal digits.
std::string HexId(uint64_t id);

// Returns the FNV-1a hash, which unlike std::hash is the same in every build.
uint64_t StableHash(const std::string& bytes);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_PART_INFO_H_
