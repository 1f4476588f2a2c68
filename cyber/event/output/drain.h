#ifndef CYBER_EVENT_OUTPUT_DRAIN_H_
#define CYBER_EVENT_OUTPUT_DRAIN_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "cyber/event/buffer/chunk_pool.h"
#include "cyber/event/buffer/journal.h"
#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/clock/tick_converter.h"
#include "cyber/event/format/compact_encoder.h"
#include "cyber/event/format/encoding.h"
#include "cyber/event/format/text_encoder.h"
#include "cyber/event/output/batch_sink.h"
#include "cyber/event/output/lane_merger.h"
#include "cyber/event/usage/stop_detector.h"

namespace apollo {
namespace cyber {
namespace event {

// Moves events from the pool to a sink. For each batch it merges the threads'
// records, converts their ticks to wall time, encodes them, writes them, and
// commits the result to the journal. Only the two counters are thread-safe.
class Drain {
 public:
  Drain(const PoolView& pool, Journal* journal, BatchSink* sink);

  // Writes the events of a live pool up to the end of `segment`, and returns
  // finished chunks to `chunks`. Events that the sink refuses count as dropped.
  // A stop that ended in the segment is written in its place among them.
  void Pass(const Segment& segment, ChunkPool* chunks,
            const ProcessStop* stop = nullptr);

  // Writes all events that a dead process left in its pool. If the sink refuses
  // any, this returns false and leaves them in the pool for another try.
  bool FinishAfterCrash();

  // These count events since construction.
  uint64_t written() const { return written_.load(std::memory_order_relaxed); }
  uint64_t refused() const { return refused_.load(std::memory_order_relaxed); }

 private:
  struct Batch {
    EncodedBatch encoded = {};
    uint64_t end_ticks = 0;  // The time of its last record.
    bool is_last = false;
  };
  struct PendingMark {
    uint64_t stamp_ns;
    Text reason;
  };

  // Encodes records from `merger_` until the batch is full or none is left.
  // Their ticks are clamped to the range from `begin_ticks` to `end_ticks`.
  Batch Encode(const Segment& segment, uint64_t begin_ticks,
               uint64_t end_ticks);
  template <typename Encoder>
  Batch EncodeWith(Encoder* encoder, const Segment& segment,
                   uint64_t begin_ticks, uint64_t end_ticks);
  // Returns when `stop_` ended.
  uint64_t StopTicks(const Segment& segment) const;
  // Returns how many bytes the sink kept. It may have to encode the batch anew.
  size_t Write(Batch* batch);
  // Stages the beginnings and ends of pauses up to `end_ticks`, and returns the
  // ticks of the last, or `begin_ticks` if there is none. Their ticks are
  // clamped as in Encode(). Those beyond `stale_ticks` are not waited for.
  uint64_t StagePauses(const TickMapping& mapping, uint64_t begin_ticks,
                       uint64_t end_ticks, uint64_t stale_ticks);
  // Stages everything that writing `kept` bytes of the batch has changed.
  void Stage(const Batch& batch, size_t kept, const TickMapping& mapping);

  const PoolView pool_;
  Journal* const journal_;
  BatchSink* const sink_;

  LaneMerger merger_;
  const ProcessStop* stop_ =
      nullptr;  // The current pass has yet to write this.
  // Only the encoder of the pool's format exists.
  std::unique_ptr<TextEncoder> text_encoder_;
  std::unique_ptr<CompactEncoder> compact_encoder_;
  // The marks that the current batch has met, and the chunks it has finished.
  std::vector<PendingMark> marks_;
  std::vector<Chunk*> finished_;

  std::atomic<uint64_t> written_{0};
  std::atomic<uint64_t> refused_{0};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_DRAIN_H_
