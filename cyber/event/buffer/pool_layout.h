#ifndef CYBER_EVENT_BUFFER_POOL_LAYOUT_H_
#define CYBER_EVENT_BUFFER_POOL_LAYOUT_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "cyber/event/clock/tick_converter.h"
#include "cyber/event/format/part_info.h"
#include "cyber/event/format/text_encoder.h"

namespace apollo {
namespace cyber {
namespace event {

// The pool holds the events that are not yet in the trace, and all that is
// needed to put them there after their process has died:
//
//   PoolHeader | names | Chunk | Chunk | ...
//
// It has no pointers, and a new one is all zeros but for its header. Any change
// to this layout needs a new kPoolVersion.

constexpr uint64_t kPoolMagic = 0x4c4f4f5052425943;  // "CYBRPOOL"
constexpr uint32_t kPoolVersion = 1;

// The first two are the EventType of their lines.
enum class RecordKind : uint8_t { kSched = 0, kTransport = 1, kMark = 2 };

// Where a name is: among the pool's names, which are all plain, or else in the
// text that follows its record.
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
static_assert(kMaxTextBytes < 1u << NameRef::kSizeBits, "a name's size fits");

// One event. Its text, if any, fills the next records of the same chunk: first
// an inline name, then the adder (for a mark, the reason).
struct Record {
  static constexpr uint16_t kNoAdder = 0xffff;  // Written as "-".

  static uint64_t SchedPayload(int processor, int state) {
    return uint64_t{static_cast<uint32_t>(processor)} << 32 |
           static_cast<uint32_t>(state);
  }
  int processor() const { return static_cast<int32_t>(payload >> 32); }
  int state() const { return static_cast<int32_t>(payload); }

  size_t inline_name_size() const { return name.is_inline() ? name.size() : 0; }
  size_t text_size() const {
    return inline_name_size() + (adder_size == kNoAdder ? 0 : adder_size);
  }
  // How many records the event takes, this one included.
  uint32_t length() const {
    return static_cast<uint32_t>(1 + (text_size() + sizeof(Record) - 1) /
                                         sizeof(Record));
  }

  uint64_t ticks;
  uint64_t stamp_ns;  // The caller's own, or 0 for the time of `ticks`.
  uint64_t payload;   // A message's seq, or SchedPayload().
  NameRef name;
  int8_t event;
  RecordKind kind;
  uint16_t adder_size;
};
static_assert(sizeof(Record) == 32, "two records to a cache line");

// A page of records, which one thread at a time fills. The chunks that a thread
// fills one after another form a lane, within which events keep their order.
struct Chunk {
  static constexpr uint32_t kCapacity = 126;
  static constexpr uint32_t kSealed = 1u << 31;  // No record will follow.

  // The number of complete records, and kSealed. The writer's release pairs
  // with the drain's acquire, and publishes the records and the fields below.
  std::atomic<uint32_t> committed;
  uint32_t unused;
  uint64_t lane;
  uint64_t sequence;  // Rises from chunk to chunk.
  // How many records are in the trace already; see Journal.
  std::atomic<uint64_t> progress;
  uint64_t padding[4];
  Record records[kCapacity];
};
static_assert(sizeof(Chunk) == 4096, "a chunk is a page");
static_assert(1 + 2 * kMaxTextBytes / sizeof(Record) <= Chunk::kCapacity,
              "the longest event fits in a chunk");

// How far the trace has got.
struct Checkpoint {
  // Recovery cuts and deletes files by these fields, so it must notice damage.
  uint64_t Digest(uint64_t epoch) const {
    return creating_ns * 3 ^ part.opened_ns * 5 ^ part.size * 7 ^ epoch * 11;
  }

  uint64_t digest;
  // Passes through the newest moment that is accounted for.
  TickLine line;
  // How much of PoolHeader::dropped the parts have counted.
  uint64_t drops_counted;
  // PartInfo::opened_ns of files that are being created, or 0.
  uint64_t creating_ns;
  PartInfo part;
};

struct PoolHeader {
  // These two keep their place in every version.
  uint64_t magic;
  uint32_t version;

  uint32_t unused;
  uint64_t size;                  // Of the whole pool, in bytes.
  std::atomic<uint64_t> dropped;  // Events that found no room.
  RunInfo run;
  std::atomic<uint64_t> epoch;  // checkpoints[epoch % 2] is the valid one.
  Checkpoint checkpoints[2];
};

// Finds the sections of a pool, whose memory it does not own.
class PoolView {
 public:
  static constexpr size_t kHeaderBytes = 8 * sizeof(Chunk);
  static constexpr size_t kMinBytes = 16 * sizeof(Chunk);
  static_assert(sizeof(PoolHeader) <= kHeaderBytes, "the header fits");

  // `size` is a multiple of sizeof(Chunk), and at least kMinBytes.
  PoolView(void* memory, size_t size)
      : memory_(static_cast<char*>(memory)), size_(size) {}

  size_t size() const { return size_; }
  PoolHeader* header() const { return reinterpret_cast<PoolHeader*>(memory_); }

  char* names() const { return memory_ + kHeaderBytes; }
  // A sixteenth of the pool, up to 1 MiB.
  uint32_t names_size() const {
    const size_t pages = size_ / kMinBytes;
    return static_cast<uint32_t>((pages < 256 ? pages : 256) * sizeof(Chunk));
  }

  Chunk* chunks() const {
    return reinterpret_cast<Chunk*>(names() + names_size());
  }
  uint32_t chunk_count() const {
    return static_cast<uint32_t>((size_ - kHeaderBytes - names_size()) /
                                 sizeof(Chunk));
  }

  // Turns zeroed memory into an empty pool whose trace starts at `line`.
  void Format(const RunInfo& run, const TickLine& line) const {
    header()->magic = kPoolMagic;
    header()->version = kPoolVersion;
    header()->size = size_;
    header()->run = run;
    Checkpoint& first = header()->checkpoints[0];
    first.line = line;
    first.part.opened_ns = line.wall_ns;
    first.digest = first.Digest(0);
  }

 private:
  char* memory_;
  size_t size_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_POOL_LAYOUT_H_
