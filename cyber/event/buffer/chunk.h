#ifndef CYBER_EVENT_BUFFER_CHUNK_H_
#define CYBER_EVENT_BUFFER_CHUNK_H_

// The part of the pool's layout that a recording call writes. See pool_layout.h
// for the rest; any change here needs a new kPoolVersion too.
//
// A public header includes this one, so the names have a namespace of their
// own.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "cyber/event/format/event.h"
#include "cyber/event/usage/stretch.h"

namespace apollo {
namespace cyber {
namespace event {
namespace recorder_internal {

enum class RecordKind : uint8_t {
  // The events of PerfEventCache have their EventType as their kind.
  kSched = static_cast<uint8_t>(EventType::SCHED_EVENT),
  kTransport = static_cast<uint8_t>(EventType::TRANS_EVENT),
  // A mark is not an event: it goes to the .meta file.
  kMark = 2,
  // The next seven come from perf_flow.h, and have a writer id in place of a
  // stamp.
  kStage = 3,
  // The trailer of these two is the reader's NameRef, and then its name if that
  // is inline. The first stands for both FETCH and CALLBACK.
  kCallbackBegin = 4,
  kCallbackEnd = 5,
  // Its trailer is a SendTrailer, and then a CauseEntry for each cause.
  kSend = 6,
  // These are like the two above, but their trailers end with a StretchUsage.
  kMeasuredCallbackEnd = 7,
  kMeasuredSend = 8,
  // A kMeasuredSend that has a HandoverTrailer before its usage.
  kHandedOverSend = 9,
  // A SWAP_OUT whose trailer is the period in nanoseconds and a StretchUsage.
  kRunEnd = 10,
  // A SWAP_OUT with a BriefUsage in place of a stamp, and no trailer.
  kBriefRunEnd = 11,
  // These are like the measured ones, but end with a BriefUsage.
  kBriefCallbackEnd = 12,
  kBriefSend = 13,
};

// Locates a name by its offset and size, packed into 32 bits. An interned name
// is in the pool's names section, and is always plain. An inline name has the
// offset kInline, and follows its record.
struct NameRef {
  static constexpr uint32_t kSizeBits = 11;
  static constexpr uint32_t kInline = (1u << (32 - kSizeBits)) - 1;

  static NameRef At(uint32_t offset, size_t size) {
    return {offset << kSizeBits | static_cast<uint32_t>(size)};
  }

  uint32_t offset() const { return bits >> kSizeBits; }
  uint32_t size() const { return bits & ((1u << kSizeBits) - 1); }
  bool is_inline() const { return offset() == kInline; }

  uint32_t bits;
};

// One event or mark. If it has text, the text takes the place of the next
// records in the same chunk: first an inline name, and then the trailer, which
// is the adder, the mark's reason, or what RecordKind says. A trailer need not
// be aligned.
struct Record {
  // The `trailer_size` of an event that was recorded without an adder.
  static constexpr uint16_t kNoTrailer = 0xffff;

  static uint64_t SchedPayload(int processor, int state) {
    return uint64_t{static_cast<uint32_t>(processor)} << 32 |
           static_cast<uint32_t>(state);
  }
  int processor() const { return static_cast<int32_t>(payload >> 32); }
  int state() const { return static_cast<int32_t>(payload); }

  size_t inline_name_size() const { return name.is_inline() ? name.size() : 0; }
  size_t text_size() const {
    return inline_name_size() + (trailer_size == kNoTrailer ? 0 : trailer_size);
  }
  // Returns how many records the event occupies, including this one.
  uint32_t length() const { return LengthWith(text_size()); }
  static uint32_t LengthWith(size_t text_size) {
    return static_cast<uint32_t>(1 + (text_size + sizeof(Record) - 1) /
                                         sizeof(Record));
  }

  // These point behind the record, so it must be in its chunk.
  const char* text() const { return reinterpret_cast<const char*>(this + 1); }
  const char* trailer() const { return text() + inline_name_size(); }
  template <typename T>
  T ReadTrailer(size_t offset = 0) const {
    T value;
    std::memcpy(&value, trailer() + offset, sizeof(T));
    return value;
  }

  uint64_t ticks;
  union {
    uint64_t stamp_ns;   // The caller's stamp, or 0 to convert `ticks`.
    uint64_t writer_id;  // In the records of perf_flow.h.
    BriefUsage brief_usage;
  };
  uint64_t payload;  // A message's seq, or SchedPayload().
  NameRef name;
  int8_t event;  // A SchedPerf or a TransPerf.
  RecordKind kind;
  uint16_t trailer_size;
};
static_assert(sizeof(Record) == 32, "two records to a cache line");

// A page of records, which one thread at a time fills. The chunks that a thread
// fills one after another form a lane, within which events keep their order.
struct Chunk {
  static constexpr uint32_t kCapacity = 126;
  static constexpr uint32_t kSealed = 1u << 31;  // No more records will come.

  // The number of complete records, combined with the kSealed flag. The release
  // in ThreadWriter pairs with the acquire in LaneMerger::Refill(), and
  // publishes the records and the fields below.
  std::atomic<uint32_t> committed;
  uint32_t unused;
  uint64_t lane;
  uint64_t sequence;  // Orders all chunks by when they were opened.
  // Says how many records are already in the trace. Journal encodes it.
  std::atomic<uint64_t> progress;
  uint64_t padding[4];
  Record records[kCapacity];
};
static_assert(sizeof(Chunk) == 4096, "a chunk is a page");

}  // namespace recorder_internal
}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_CHUNK_H_
