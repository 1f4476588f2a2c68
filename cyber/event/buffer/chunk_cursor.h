#ifndef CYBER_EVENT_BUFFER_CHUNK_CURSOR_H_
#define CYBER_EVENT_BUFFER_CHUNK_CURSOR_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "cyber/event/buffer/chunk.h"

namespace apollo {
namespace cyber {
namespace event {
namespace recorder_internal {

// The arguments of one recording call.
struct EventArgs {
  RecordKind kind;
  int event;          // A SchedPerf or a TransPerf.
  uint64_t id;        // Identifies the task or the channel.
  uint64_t payload;   // See Record.
  uint64_t stamp_ns;  // See Record.
};

inline Record ToRecord(const EventArgs& event, uint64_t ticks, NameRef name,
                       size_t trailer_size) {
  return {ticks,
          {event.stamp_ns},
          event.payload,
          name,
          static_cast<int8_t>(event.event),
          event.kind,
          static_cast<uint16_t>(trailer_size)};
}

// Fetches a cache line for writing, so that a later store does not wait for the
// core that last read it. The address does not have to be valid.
inline void PrefetchForWrite(const void* address) {
#if defined(__x86_64__)
  // GCC emits this instruction for the builtin only with -mprfchw.
  asm("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

// Where a thread's next record goes. Not thread-safe.
struct ChunkCursor {
  // `records` is at most kCapacity.
  __attribute__((always_inline)) bool HasRoomFor(uint32_t records) const {
    return used <= Chunk::kCapacity - records;
  }

  // The chunk must have room for `records`, which Commit() then publishes.
  __attribute__((always_inline)) Record* Reserve(uint32_t records) const {
    if (__builtin_expect(spare != nullptr, 1)) {
      for (uint32_t i = 0; i < records; i += 2) {
        PrefetchForWrite(spare->records + used + i);
      }
    }
    return chunk->records + used;
  }

  __attribute__((always_inline)) void Commit(uint32_t records) {
    used += records;
    // Release pairs with the acquire in LaneMerger::Refill().
    chunk->committed.store(used, std::memory_order_release);
  }

  // Appends a record that has no text. The chunk must have room for it.
  __attribute__((always_inline)) void Append(const EventArgs& event,
                                             NameRef name, uint64_t ticks) {
    *Reserve(1) = ToRecord(event, ticks, name, Record::kNoTrailer);
    Commit(1);
  }

  Chunk* chunk = nullptr;
  // Once a thread has filled a chunk, it reserves its next one in advance, and
  // prefetches it while the current one fills.
  Chunk* spare = nullptr;
  // Counts the records in `chunk`. It is kCapacity when there is no chunk, so
  // that a call needs only one check.
  uint32_t used = Chunk::kCapacity;
};

}  // namespace recorder_internal
}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_CHUNK_CURSOR_H_
