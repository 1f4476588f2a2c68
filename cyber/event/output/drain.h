#ifndef CYBER_EVENT_OUTPUT_DRAIN_H_
#define CYBER_EVENT_OUTPUT_DRAIN_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cyber/event/buffer/chunk_pool.h"
#include "cyber/event/buffer/journal.h"
#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/clock/tick_converter.h"
#include "cyber/event/format/text_encoder.h"
#include "cyber/event/output/lane_merger.h"

namespace apollo {
namespace cyber {
namespace event {

// Where the drain's lines go.
class LineSink {
 public:
  virtual ~LineSink() = default;

  // Returns how many bytes it kept, which are whole lines from the start.
  virtual size_t Append(Text lines) = 0;
};

// Turns the pool's records into lines, batch by batch, and keeps the journal in
// step with the sink. One thread at a time, but for the counters.
class Drain {
 public:
  Drain(const PoolView& pool, Journal* journal, LineSink* sink);

  // For a live pool: writes the events up to the end of `segment`, and gives
  // finished chunks back. What the sink refuses counts as dropped.
  void Pass(const Segment& segment, ChunkPool* chunks);

  // For the pool of a dead process: writes all that is left. If the sink
  // refuses some, returns false and leaves that in the pool.
  bool Salvage();

  // Events since construction.
  uint64_t written() const { return written_.load(std::memory_order_relaxed); }
  uint64_t refused() const { return refused_.load(std::memory_order_relaxed); }

 private:
  struct Batch {
    size_t size = 0;  // Of its text, in `text_`.
    uint64_t lines = 0;
    uint64_t end_ticks = 0;
    bool is_last = false;
  };
  struct PendingMark {
    uint64_t stamp_ns;
    Text reason;
  };

  Batch Format(const TickLine& line, int64_t step_ns, uint64_t begin_ticks,
               uint64_t end_ticks);
  char* PutLine(const Record& record, uint64_t stamp_ns, char* out);
  size_t Write(const Batch& batch);
  void Account(const Batch& batch, size_t kept, const TickLine& line);
  void CountPoolDrops(uint64_t begin_ns, uint64_t end_ns);

  const PoolView pool_;
  Journal* const journal_;
  LineSink* const sink_;

  LaneMerger merger_;
  LineFormatter formatter_;
  std::vector<char> text_;
  std::vector<PendingMark> marks_;  // Of the current batch.
  std::vector<Chunk*> finished_;

  std::atomic<uint64_t> written_{0};
  std::atomic<uint64_t> refused_{0};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_DRAIN_H_
