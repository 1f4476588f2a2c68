#ifndef CYBER_EVENT_FORMAT_PART_INFO_H_
#define CYBER_EVENT_FORMAT_PART_INFO_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "cyber/event/format/text_encoder.h"

namespace apollo {
namespace cyber {
namespace event {

// What a .meta file says, as plain data of fixed size, so that it can live in
// the pool and outlast its process. PerfMeta in perf_conf.proto explains the
// fields. A change here is a change of kPoolVersion.

// One process's trace. Strings end in a NUL.
struct RunInfo {
  uint64_t run_id;
  uint64_t program;
  uint64_t started_ns;
  int32_t pid;
  int32_t utc_offset_s;  // Of the local time in file names.
  char process_name[128];
  char host[128];
  char command[512];
  char directory[4096];  // Absolute.
};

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

constexpr size_t kMaxReasonBytes = 128;

// One file of a trace.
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

  // Drops that touch become one, as do the closest two when the list is full.
  void AddDrop(const Drop& drop);
  void AddMark(uint64_t stamp_ns, Text reason);

  uint64_t opened_ns;  // Gives the files their name.
  uint64_t size;       // Of the .data file; 0 until it exists.
  uint64_t number;
  uint64_t written;
  uint64_t dropped;
  ShortList<Drop> drops;
  ShortList<ClockStep> clock_steps;
  ShortList<Mark> marks;
};

enum class PartStatus { kOpen, kClosed, kRecovered };

// No .meta file is longer.
constexpr size_t kMaxMetaBytes = 64 * 1024;

// A PerfMeta in protobuf's text format. Written without protobuf, because the
// last one is due after a program may have shut that library down, and a forked
// child may find its locks taken.
std::string FormatMeta(const RunInfo& run, const PartInfo& part,
                       PartStatus status);

// What rotation needs to know of a part.
struct MetaSummary {
  uint64_t program;
  uint64_t run_id;
  uint64_t started_ns;
  uint64_t number;
  bool marked;
};

// False unless `text` came from FormatMeta().
bool SummarizeMeta(const std::string& text, MetaSummary* summary);

// Sixteen hexadecimal digits.
std::string HexId(uint64_t id);

// A hash that is the same in every build and release (FNV-1a).
uint64_t StableHash(const std::string& bytes);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_PART_INFO_H_
