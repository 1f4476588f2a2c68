#ifndef CYBER_EVENT_RUNTIME_INLINE_CALL_H_
#define CYBER_EVENT_RUNTIME_INLINE_CALL_H_

// The part of an Add...Event call that is compiled into its caller. Most calls
// find the caches cold, and then cost as much as the pages that they touch. A
// call into the library would double those.

#include <atomic>
#include <cstddef>

#include "cyber/event/buffer/chunk_cursor.h"
#include "cyber/event/buffer/name_index.h"
#include "cyber/event/clock/cycle_counter.h"
#include "cyber/event/os/thread_pointer.h"

namespace apollo {
namespace cyber {
namespace event {

class PerfEventCache;

namespace recorder_internal {

// All that a call reads of the process, in one cache line that seldom changes.
struct alignas(64) CallState {
  std::atomic<PerfEventCache*> cache{nullptr};
  // The PerfEventCache lives here, with the word that says what is recorded.
  alignas(unsigned) unsigned char room_for_cache[sizeof(unsigned)] = {};
  // Locates each thread's ChunkCursor for ThreadLocalAt(). While it is 0, all
  // calls go into the library. It orders nothing.
  std::atomic<ptrdiff_t> cursor_offset{0};
  // These are indexed by RecordKind. Each thread sets them before it takes its
  // first chunk, so they order nothing either.
  std::atomic<const NameIndex*> names[2] = {{nullptr}, {nullptr}};
};

extern CallState call_state;

// Returns false and does nothing unless the event needs only a record in the
// calling thread's current chunk.
__attribute__((always_inline)) inline bool TryAppendInline(
    const EventArgs& event) {
  const ptrdiff_t offset =
      call_state.cursor_offset.load(std::memory_order_relaxed);
  if (__builtin_expect(offset == 0, 0)) {
    return false;
  }
  const uint64_t ticks = ReadCycleCounter();
  const NameIndex* const names =
      call_state.names[static_cast<int>(event.kind)].load(
          std::memory_order_relaxed);
  ChunkCursor* const cursor = ThreadLocalAt<ChunkCursor>(offset);
  // The copy stays in registers, whereas the members would be loaded again
  // after each store into the chunk.
  ChunkCursor copy = *cursor;
  NameRef name;
  if (__builtin_expect(!copy.HasRoomFor(1), 0) ||
      !names->FindInFirstSlot(event.id, &name)) {
    return false;
  }
  copy.Append(event, name, ticks);
  cursor->used = copy.used;
  return true;
}

}  // namespace recorder_internal
}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_INLINE_CALL_H_
