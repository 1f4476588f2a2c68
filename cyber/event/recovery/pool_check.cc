#include "cyber/event/recovery/pool_check.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>
#include <vector>

#include "cyber/event/buffer/journal.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

template <size_t kSize>
bool IsTerminated(const char (&text)[kSize]) {
  return std::memchr(text, '\0', kSize) != nullptr;
}

template <typename T>
bool IsValid(const ShortList<T>& list) {
  return list.size <= ShortList<T>::kCapacity;
}

bool IsValid(const RunInfo& run) {
  return IsTerminated(run.process_name) && IsTerminated(run.host) &&
         IsTerminated(run.command) && IsTerminated(run.directory);
}

bool IsValid(const PartInfo& part) {
  return part.size <= INT64_MAX && part.number < UINT32_MAX &&
         IsValid(part.drops) && IsValid(part.clock_steps) &&
         IsValid(part.marks) &&
         std::all_of(part.marks.begin(), part.marks.end(),
                     [](const PartInfo::Mark& mark) {
                       return mark.reason_size <= kMaxReasonBytes;
                     });
}

bool IsValid(const PauseCheckpoint& pauses, const PauseLog& log) {
  return IsValid(pauses.list.spans) && log.CanReach(pauses.next_edge) &&
         pauses.list.is_paused() == (pauses.next_edge % 2 == 1);
}

// The counter's rate must be from 1 kHz to 1 THz, which also excludes NaN. The
// ticks must leave room for recovery to extrapolate without overflow.
bool IsValid(const TickMapping& mapping) {
  return mapping.ns_per_tick >= 1e-3 && mapping.ns_per_tick <= 1e6 &&
         mapping.ticks <= UINT64_MAX - (uint64_t{1} << 60);
}

bool IsValid(NameRef name, const PoolView& pool) {
  return name.size() <= kMaxTextBytes &&
         (name.is_inline() ||
          (name.offset() + name.size() <= pool.names_size() &&
           IsPlain({pool.names() + name.offset(), name.size()})));
}

bool HasValidReader(const Record& record, const PoolView& pool) {
  const size_t fixed_size = sizeof(NameRef) + MeasuredBytes(record.kind);
  if (record.trailer_size < fixed_size) {
    return false;
  }
  const auto reader = record.ReadTrailer<NameRef>();
  return IsValid(reader, pool) &&
         record.trailer_size ==
             fixed_size + (reader.is_inline() ? reader.size() : 0);
}

bool HasValidCauses(const Record& record, const PoolView& pool) {
  const size_t fixed_size = sizeof(SendTrailer) + MeasuredBytes(record.kind);
  if (record.trailer_size < fixed_size ||
      !IsValid(record.ReadTrailer<SendTrailer>().task, pool)) {
    return false;
  }
  const size_t size = record.trailer_size - fixed_size;
  if (size % sizeof(CauseEntry) != 0 ||
      size / sizeof(CauseEntry) > kMaxCauses) {
    return false;
  }
  for (size_t at = 0; at < size; at += sizeof(CauseEntry)) {
    const auto cause = record.ReadTrailer<CauseEntry>(sizeof(SendTrailer) + at);
    if (!IsValid(cause.channel, pool)) {
      return false;
    }
  }
  return true;
}

// `room` is the number of committed records from this one on.
bool IsValid(const Record& record, uint32_t room, const PoolView& pool) {
  if (!IsValid(record.name, pool) || record.length() > room) {
    return false;
  }
  if (record.trailer_size == Record::kNoTrailer) {
    return record.kind <= RecordKind::kMark ||
           record.kind == RecordKind::kBriefRunEnd;
  }
  switch (record.kind) {
    case RecordKind::kSched:
    case RecordKind::kTransport:
    case RecordKind::kMark:
      return record.trailer_size <= kMaxTextBytes;
    case RecordKind::kStage:
      return record.trailer_size == 0;
    case RecordKind::kCallbackBegin:
    case RecordKind::kCallbackEnd:
    case RecordKind::kMeasuredCallbackEnd:
    case RecordKind::kBriefCallbackEnd:
      return HasValidReader(record, pool);
    case RecordKind::kSend:
    case RecordKind::kMeasuredSend:
    case RecordKind::kBriefSend:
    case RecordKind::kHandedOverSend:
      return HasValidCauses(record, pool);
    case RecordKind::kRunEnd:
      return record.trailer_size == MeasuredBytes(record.kind);
    case RecordKind::kBriefRunEnd:
      return false;
  }
  return false;
}

// Also adds the number of unwritten events in the chunk to `events`.
bool CheckChunk(const Chunk& chunk, const PoolView& pool, uint64_t* events) {
  const uint32_t committed = chunk.committed & ~Chunk::kSealed;
  if (committed == 0) {
    return true;
  }
  const uint32_t written = Journal::Written(chunk, pool.header()->epoch);
  if (committed > Chunk::kCapacity) {
    return false;
  }
  bool written_ends_an_event = written == committed;
  for (uint32_t at = 0; at < committed; at += chunk.records[at].length()) {
    const Record& record = chunk.records[at];
    if (!IsValid(record, committed - at, pool)) {
      return false;
    }
    written_ends_an_event |= at == written;
    *events += at >= written ? EventCount(record.kind) : 0;
  }
  return written_ends_an_event;
}

// A chunk that has records which are not yet in the trace.
struct UnfinishedChunk {
  uint64_t lane;
  uint64_t sequence;
  uint32_t written;
};

// A lane is written in order. So its chunks have distinct sequence numbers, and
// only the first of its unfinished chunks can be partly written.
bool AreInOrder(std::vector<UnfinishedChunk> chunks) {
  using Entry = const UnfinishedChunk&;
  std::sort(chunks.begin(), chunks.end(), [](Entry a, Entry b) {
    return std::tie(a.lane, a.sequence) < std::tie(b.lane, b.sequence);
  });
  const auto is_out_of_order = [](Entry earlier, Entry later) {
    return earlier.lane == later.lane &&
           (earlier.sequence == later.sequence || later.written != 0);
  };
  return std::adjacent_find(chunks.begin(), chunks.end(), is_out_of_order) ==
         chunks.end();
}

}  // namespace

bool HasOtherVersion(const PoolView& pool) {
  const PoolHeader& header = *pool.header();
  return header.magic == kPoolMagic &&
         (header.version < kOldestPoolVersion || header.version > kPoolVersion);
}

std::string CheckHeader(const PoolView& pool) {
  const PoolHeader& header = *pool.header();
  if (HasOtherVersion(pool)) {
    return "has version " + std::to_string(header.version) +
           ", and this release recovers versions " +
           std::to_string(kOldestPoolVersion) + " to " +
           std::to_string(kPoolVersion);
  }
  if (header.magic != kPoolMagic) {
    return "is damaged: it does not start like a buffer";
  }
  if (header.size != pool.size()) {
    return "is damaged: it has " + std::to_string(pool.size()) +
           " bytes, not " + std::to_string(header.size);
  }
  const Checkpoint& checkpoint = header.checkpoint();
  if (header.format > TraceFormat::kCompact || !IsValid(header.run) ||
      header.epoch > Journal::kMaxEpoch ||
      checkpoint.checksum != checkpoint.Checksum(header.epoch) ||
      !IsValid(checkpoint.part) || !IsValid(checkpoint.mapping) ||
      checkpoint.drops_counted > header.dropped ||
      !IsTerminated(header.machine.text) ||
      !IsValid(header.pause_checkpoint(), header.pause_log)) {
    return "is damaged: its header makes no sense";
  }
  return "";
}

std::string CheckChunks(const PoolView& pool, uint64_t* events) {
  *events = 0;
  std::vector<UnfinishedChunk> unfinished;
  for (uint32_t i = 0; i < pool.chunk_count(); ++i) {
    const Chunk& chunk = pool.chunks()[i];
    if (!CheckChunk(chunk, pool, events)) {
      return "is damaged: chunk " + std::to_string(i) + " makes no sense";
    }
    const uint32_t written = Journal::Written(chunk, pool.header()->epoch);
    if (written < (chunk.committed & ~Chunk::kSealed)) {
      unfinished.push_back({chunk.lane, chunk.sequence, written});
    }
  }
  return AreInOrder(std::move(unfinished))
             ? ""
             : "is damaged: its chunks are out of order";
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
