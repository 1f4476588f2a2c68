#include "cyber/event/recovery/pool_check.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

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
bool IsSound(const ShortList<T>& list) {
  return list.size <= ShortList<T>::kCapacity;
}

bool IsSound(const RunInfo& run) {
  return IsTerminated(run.process_name) && IsTerminated(run.host) &&
         IsTerminated(run.command) && IsTerminated(run.directory);
}

bool IsSound(const PartInfo& part) {
  return part.size <= INT64_MAX && part.number < UINT32_MAX &&
         IsSound(part.drops) && IsSound(part.clock_steps) &&
         IsSound(part.marks) &&
         std::all_of(part.marks.begin(), part.marks.end(),
                     [](const PartInfo::Mark& mark) {
                       return mark.reason_size <= kMaxReasonBytes;
                     });
}

// From 1 kHz to 1 THz, and not NaN.
bool IsSound(const TickLine& line) {
  return line.ns_per_tick >= 1e-3 && line.ns_per_tick <= 1e6 &&
         line.ticks <= UINT64_MAX - (uint64_t{1} << 60);
}

bool IsSound(const Record& record, const PoolView& pool) {
  const NameRef name = record.name;
  if (record.kind > RecordKind::kMark || name.size() > kMaxTextBytes ||
      (record.adder_size != Record::kNoAdder &&
       record.adder_size > kMaxTextBytes)) {
    return false;
  }
  return name.is_inline() ||
         (name.offset() + name.size() <= pool.names_size() &&
          IsPlain({pool.names() + name.offset(), name.size()}));
}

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
  uint32_t at = 0;
  for (; at < committed; at += chunk.records[at].length()) {
    const Record& record = chunk.records[at];
    if (!IsSound(record, pool)) {
      return false;
    }
    written_ends_an_event |= at == written;
    *events += at >= written && record.kind != RecordKind::kMark;
  }
  return at == committed && written_ends_an_event;
}

}  // namespace

bool HasOtherVersion(const PoolView& pool) {
  return pool.header()->magic == kPoolMagic &&
         pool.header()->version != kPoolVersion;
}

std::string CheckHeader(const PoolView& pool) {
  const PoolHeader& header = *pool.header();
  if (HasOtherVersion(pool)) {
    return "has version " + std::to_string(header.version) +
           ", and this release recovers version " +
           std::to_string(kPoolVersion);
  }
  if (header.magic != kPoolMagic) {
    return "is damaged: it does not start like a buffer";
  }
  if (header.size != pool.size()) {
    return "is damaged: it has " + std::to_string(pool.size()) +
           " bytes, not " + std::to_string(header.size);
  }
  const Checkpoint& checkpoint = header.checkpoints[header.epoch % 2];
  if (!IsSound(header.run) || header.epoch > Journal::kMaxEpoch ||
      checkpoint.digest != checkpoint.Digest(header.epoch) ||
      !IsSound(checkpoint.part) || !IsSound(checkpoint.line) ||
      checkpoint.drops_counted > header.dropped) {
    return "is damaged: its header makes no sense";
  }
  return "";
}

std::string CheckChunks(const PoolView& pool, uint64_t* events) {
  *events = 0;
  std::multimap<std::pair<uint64_t, uint64_t>, uint32_t> written_by_place;
  for (uint32_t i = 0; i < pool.chunk_count(); ++i) {
    const Chunk& chunk = pool.chunks()[i];
    if (!CheckChunk(chunk, pool, events)) {
      return "is damaged: chunk " + std::to_string(i) + " makes no sense";
    }
    const uint32_t written = Journal::Written(chunk, pool.header()->epoch);
    if (written < (chunk.committed & ~Chunk::kSealed)) {
      written_by_place.insert({{chunk.lane, chunk.sequence}, written});
    }
  }
  // A lane is written in order, so only its first unfinished chunk is begun.
  const auto is_out_of_order = [](const auto& earlier, const auto& later) {
    return earlier.first.first == later.first.first &&
           (later.second != 0 || earlier.first == later.first);
  };
  if (std::adjacent_find(written_by_place.begin(), written_by_place.end(),
                         is_out_of_order) != written_by_place.end()) {
    return "is damaged: its chunks are out of order";
  }
  return "";
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
