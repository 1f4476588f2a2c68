#ifndef CYBER_EVENT_BUFFER_CHUNK_POOL_H_
#define CYBER_EVENT_BUFFER_CHUNK_POOL_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <vector>

#include "cyber/event/buffer/chunk_stack.h"
#include "cyber/event/buffer/pool_backing.h"
#include "cyber/event/buffer/pool_layout.h"
#include "cyber/time/wakeup.h"

namespace apollo {
namespace cyber {
namespace event {

// Passes chunks between the recording threads and the IO thread, with no lock:
//
//   free --Open()--> filling --sealed, written, Release()--> free
//                     |   ^
//               Park()|   |Adopt()      when threads end and begin
//
// With a PoolBacking, most chunks have no memory at first. A thread that finds
// none free reserves one itself, because a burst is quicker than the IO thread.
class ChunkPool {
 public:
  // When no chunk is free, Open() waits for one. It gives up once `max_wait`
  // passes without any chunk coming back; if that is zero, it never waits.
  // `backlog` wakes the IO thread. It is notified before each wait, and when an
  // eighth of the pool or half of its memory has been opened since the last
  // Collect(). Without `backing`, all chunks have memory.
  ChunkPool(const PoolView& pool, std::chrono::nanoseconds max_wait,
            time_internal::Wakeup* backlog, PoolBacking* backing = nullptr);

  // Any thread may call the following methods.

  // Returns an empty chunk that continues `lane`, or that starts a new lane if
  // `lane` is 0. Returns null if the pool is full.
  Chunk* Open(uint64_t lane);

  // Does the same with a chunk from TakeSpare().
  void OpenSpare(uint64_t lane, Chunk* chunk) {
    const uint64_t sequence =
        next_sequence_.fetch_add(1, std::memory_order_relaxed);
    chunk->sequence = sequence;
    chunk->lane = lane != 0 ? lane : sequence;
    opened_.Push(chunk);
    if (sequence == backlog_sequence_.load(std::memory_order_relaxed)) {
      backlog_->NotifyAll();
    }
  }

  // Takes a free chunk to pass to a later OpenSpare(). Returns null if there is
  // none.
  Chunk* TakeSpare() { return free_.Pop(); }
  void ReturnSpare(Chunk* spare) { free_.Push(spare); }

  // A thread that ends parks its partly filled chunk. A new thread adopts that
  // chunk and continues its lane. Adopt() returns null if none is parked.
  void Park(Chunk* chunk) { parked_.Push(chunk); }
  Chunk* Adopt() { return parked_.Pop(); }

  // Each writer may hold two chunks for as long as it is attached.
  void CountWriters(int change) {
    writer_count_.fetch_add(change, std::memory_order_relaxed);
  }

  void CountDrops(int events) {
    dropped_->fetch_add(events, std::memory_order_relaxed);
  }

  // Only the IO thread may call the following methods.

  // Returns the chunks opened since the last call, oldest first. It also seals
  // the parked chunks, so that they become free once they are written.
  const std::vector<Chunk*>& Collect();
  // Takes back a sealed chunk whose records are all in the trace.
  void Release(Chunk* chunk);
  // Wakes the threads that wait for a chunk. Call it after Release().
  void AnnounceRoom() { room_.NotifyAll(); }
  // Gives back some memory that recent passes have not needed. Call it after
  // each pass.
  void Shrink();
  // Returns whether the backing has had no room since the last Collect().
  bool is_cramped() const {
    return is_cramped_.load(std::memory_order_relaxed);
  }
  // Tells Open() to stop waiting, because no chunk will be released any more.
  void Close();

 private:
  Chunk* TakeOrGrow();
  Chunk* WaitForChunk();
  uint64_t BacklogChunks() const;

  std::atomic<uint64_t>* const dropped_;
  const std::chrono::nanoseconds max_wait_;
  const uint32_t chunk_count_;
  time_internal::Wakeup* const backlog_;
  PoolBacking* const backing_;

  ChunkStack unbacked_;
  // These three order nothing.
  std::atomic<uint32_t> writer_count_{0};
  std::atomic<uint32_t> backed_count_;
  std::atomic<bool> is_cramped_{false};

  ChunkStack parked_;
  // Open() changes the next three members, so they are kept close in memory.
  ChunkStack free_;
  std::atomic<uint64_t> next_sequence_{1};
  ChunkStack opened_;
  // Opening the chunk with this sequence number notifies `backlog_`.
  std::atomic<uint64_t> backlog_sequence_;

  time_internal::Wakeup room_;
  // The value of room_.notifications() when a wait last timed out, or -1.
  std::atomic<int64_t> stalled_at_{-1};
  std::atomic<bool> closed_{false};

  std::vector<Chunk*> collected_;
  uint64_t released_count_ = 0;
  // Shrink() keeps the memory of this many chunks.
  uint64_t wanted_count_ = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_CHUNK_POOL_H_
