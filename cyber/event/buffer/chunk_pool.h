#ifndef CYBER_EVENT_BUFFER_CHUNK_POOL_H_
#define CYBER_EVENT_BUFFER_CHUNK_POOL_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <vector>

#include "cyber/event/buffer/chunk_stack.h"
#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/os/doorbell.h"

namespace apollo {
namespace cyber {
namespace event {

// Passes chunks between the recording threads and the IO thread, with no lock:
//
//   free --Open()--> filling --sealed, written, Release()--> free
//                     |   ^
//               Park()|   |Adopt()      when threads end and begin
class ChunkPool {
 public:
  // When no chunk is free, Open() waits as long as chunks keep coming back at
  // most `patience` apart; zero means never. `backlog` is rung when an eighth
  // of the pool has been opened since the last Collect().
  ChunkPool(const PoolView& pool, std::chrono::nanoseconds patience,
            Doorbell* backlog);

  // For any thread.

  // An empty chunk that continues `lane`, or starts a new lane if that is 0:
  // `spare`, unless that is null. Null if there is none.
  Chunk* Open(uint64_t lane, Chunk* spare);

  // Sets a free chunk aside for the next Open(), if there is one.
  Chunk* TakeSpare() { return free_.Pop(); }
  void ReturnSpare(Chunk* spare) { free_.Push(spare); }
  // Leaves a part-filled chunk, with its lane, for a thread that has none.
  void Park(Chunk* chunk) { parked_.Push(chunk); }
  Chunk* Adopt() { return parked_.Pop(); }

  void CountDrop() { dropped_->fetch_add(1, std::memory_order_relaxed); }

  // For the IO thread.

  // The chunks opened since the last call, oldest first. Seals the parked ones.
  const std::vector<Chunk*>& Collect();
  // Takes back a sealed chunk whose records are all in the trace.
  void Release(Chunk* chunk);
  // Wakes the threads that wait for chunks, after some Release() calls.
  void AnnounceRoom() { room_.Ring(); }
  // No chunk will come back any more: Open() stops waiting.
  void Close();

 private:
  Chunk* WaitForChunk();

  std::atomic<uint64_t>* const dropped_;
  const std::chrono::nanoseconds patience_;
  const uint64_t backlog_chunks_;
  Doorbell* const backlog_;

  ChunkStack parked_;
  // Open() changes these three, which therefore lie together.
  ChunkStack free_;
  std::atomic<uint64_t> next_sequence_{1};
  ChunkStack opened_;
  std::atomic<uint64_t> backlog_sequence_;

  Doorbell room_;
  // room_.rings() when a thread last ran out of patience.
  std::atomic<int64_t> stalled_at_{-1};
  std::atomic<bool> closed_{false};

  std::vector<Chunk*> collected_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_CHUNK_POOL_H_
