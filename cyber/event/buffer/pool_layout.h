#ifndef CYBER_EVENT_BUFFER_POOL_LAYOUT_H_
#define CYBER_EVENT_BUFFER_POOL_LAYOUT_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "cyber/event/buffer/chunk.h"
#include "cyber/event/buffer/pause_log.h"
#include "cyber/event/clock/tick_converter.h"
#include "cyber/event/format/event.h"
#include "cyber/event/format/file_format.h"
#include "cyber/event/format/part_info.h"
#include "cyber/event/format/text.h"
#include "cyber/event/usage/stretch.h"

namespace apollo {
namespace cyber {
namespace event {

// The pool is the buffer of one recording process. It holds the events that are
// not yet in the trace, and everything needed to write them there after the
// process has died:
//
//   PoolHeader | names | Chunk | Chunk | ...
//
// A pool contains no pointers, and a new one is all zeros except for its
// header. Any change to this layout needs a new kPoolVersion.
//
// Version 2 only adds kinds of record, and fields where version 1 has zeros.
// Those mean no machine id, no pause and the text format. Version 3 only adds
// kinds of record. Version 4 adds a field likewise, and its file has holes,
// which read as zeros. So one reader serves all.

constexpr uint64_t kPoolMagic = 0x4c4f4f5052425943;  // "CYBRPOOL"
constexpr uint32_t kPoolVersion = 4;
constexpr uint32_t kOldestPoolVersion = 1;  // Recovery reads from this one on.

using recorder_internal::Chunk;
using recorder_internal::NameRef;
using recorder_internal::Record;
using recorder_internal::RecordKind;

// Returns how many events a record stands for.
constexpr int EventCount(RecordKind kind) {
  return kind == RecordKind::kMark            ? 0
         : kind == RecordKind::kCallbackBegin ? 2
                                              : 1;
}

static_assert(kMaxTextBytes < 1u << NameRef::kSizeBits,
              "the size of a name must fit");

// The names in these two have no text if they are inline, and are then left out
// of the trace.
struct SendTrailer {
  uint64_t began_ticks;  // When the work began, or 0.
  NameRef task;
  uint32_t omits_causes;
};
struct CauseEntry {
  uint64_t writer_id;
  uint64_t seq;
  NameRef channel;
  uint32_t unused;
};
struct HandoverTrailer {
  uint64_t taken_ticks;  // When the last thread took up the work.
  uint64_t waited_ticks;
  StretchUsage earlier;
};

// Returns how many bytes at the end of a record's trailer hold measurements.
constexpr size_t MeasuredBytes(RecordKind kind) {
  switch (kind) {
    case RecordKind::kMeasuredCallbackEnd:
    case RecordKind::kMeasuredSend:
      return sizeof(StretchUsage);
    case RecordKind::kBriefCallbackEnd:
    case RecordKind::kBriefSend:
      return sizeof(BriefUsage);
    case RecordKind::kHandedOverSend:
      return sizeof(HandoverTrailer) + sizeof(StretchUsage);
    case RecordKind::kRunEnd:
      return sizeof(uint64_t) + sizeof(StretchUsage);
    default:
      return 0;
  }
}

static_assert(sizeof(SendTrailer) + kMaxCauses * sizeof(CauseEntry) +
                      MeasuredBytes(RecordKind::kHandedOverSend) <=
                  kMaxTextBytes,
              "a send is no longer than an event with an adder");

static_assert(4 + 2 * kMaxTextBytes / sizeof(Record) <= Chunk::kCapacity,
              "the longest event fits in a chunk");

// Says how much of the trace has been written. Only Journal changes it.
struct Checkpoint {
  // Recovery truncates and deletes files according to these fields, so it must
  // notice if they are damaged. Distinct odd factors make any change to a
  // single field change the result.
  uint64_t Checksum(uint64_t epoch) const {
    return (creating_ns * 3) ^ (part.opened_ns * 5) ^ (part.size * 7) ^
           (epoch * 11);
  }

  uint64_t checksum;
  // Starts at the time up to which events have been written or dropped.
  TickMapping mapping;
  // How much of PoolHeader::dropped has been counted in some part.
  uint64_t drops_counted;
  // The PartInfo::opened_ns of a part whose files are being created, or 0.
  uint64_t creating_ns;
  // The part that events are being written to.
  PartInfo part;
};

// Is committed together with a Checkpoint. It is kept apart so that the fields
// of version 1 stay in their places.
struct PauseCheckpoint {
  // The first edge of PoolHeader::pause_log that is not yet in some part.
  uint64_t next_edge;
  // The pauses of Checkpoint::part.
  PauseList list;
};

struct PoolHeader {
  // A stray write is unlikely to store this value.
  static constexpr uint64_t kSpent = ~kPoolMagic;

  const Checkpoint& checkpoint() const { return checkpoints[epoch % 2]; }
  const PauseCheckpoint& pause_checkpoint() const {
    return pause_checkpoints[epoch % 2];
  }

  // Every version of the layout begins with these two fields.
  uint64_t magic;
  uint32_t version;

  TraceFormat format;
  uint64_t size;                  // Bytes in the whole pool.
  std::atomic<uint64_t> dropped;  // Events that found the pool full.
  RunInfo run;
  // Counts commits. A commit fills the checkpoint that is not in use, and then
  // increments this.
  std::atomic<uint64_t> epoch;
  Checkpoint checkpoints[2];

  // Version 2 begins here.
  MachineId machine;
  PauseCheckpoint pause_checkpoints[2];
  PauseLog pause_log;

  // Version 4 begins here. This is kSpent once the process has closed its
  // trace. It may then be unable to remove the pool, as after setuid().
  uint64_t spent;
};
static_assert(offsetof(PoolHeader, machine) == 29736,
              "the fields of version 1 keep their places");

// Finds the sections of a pool, whose memory it does not own.
class PoolView {
 public:
  static constexpr size_t kHeaderBytes = 8 * sizeof(Chunk);
  static constexpr size_t kMinBytes = 16 * sizeof(Chunk);
  static_assert(sizeof(PoolHeader) <= kHeaderBytes, "the header fits");

  // A pool that grows has memory for its header and for this much from the
  // start. With that, 25 pools take less than a quarter of Docker's 64 MB.
  static constexpr uint32_t kInitialNameBytes = 8 * sizeof(Chunk);
  static constexpr uint32_t kInitialChunks = 128;
  static constexpr size_t kInitialBytes =
      kHeaderBytes + kInitialNameBytes + kInitialChunks * sizeof(Chunk);

  // `size` is a multiple of sizeof(Chunk), and at least kMinBytes.
  PoolView(void* memory, size_t size)
      : memory_(static_cast<char*>(memory)), size_(size) {}

  size_t size() const { return size_; }
  PoolHeader* header() const { return reinterpret_cast<PoolHeader*>(memory_); }

  char* names() const { return memory_ + kHeaderBytes; }
  // Names get a sixteenth of the pool, in whole pages, up to 1 MiB.
  uint32_t names_size() const {
    constexpr size_t kMaxPages = 256;
    const size_t pages = size_ / (16 * sizeof(Chunk));
    return static_cast<uint32_t>((pages < kMaxPages ? pages : kMaxPages) *
                                 sizeof(Chunk));
  }

  Chunk* chunks() const {
    return reinterpret_cast<Chunk*>(names() + names_size());
  }
  uint32_t chunk_count() const {
    return static_cast<uint32_t>((size_ - kHeaderBytes - names_size()) /
                                 sizeof(Chunk));
  }

  uint32_t initial_chunk_count() const {
    return chunk_count() < kInitialChunks ? chunk_count() : kInitialChunks;
  }

  // Turns zeroed memory into an empty pool whose trace begins at `start`.
  void Format(const RunInfo& run, const MachineId& machine, TraceFormat format,
              const TickMapping& start) const {
    header()->magic = kPoolMagic;
    header()->version = kPoolVersion;
    header()->format = format;
    header()->size = size_;
    header()->run = run;
    header()->machine = machine;
    Checkpoint& first = header()->checkpoints[0];
    first.mapping = start;
    first.part.opened_ns = start.wall_ns;
    first.checksum = first.Checksum(0);
  }

 private:
  char* memory_;
  size_t size_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_POOL_LAYOUT_H_
