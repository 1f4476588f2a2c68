#ifndef CYBER_EVENT_BUFFER_JOURNAL_H_
#define CYBER_EVENT_BUFFER_JOURNAL_H_

#include <atomic>
#include <cstdint>

#include "cyber/event/buffer/pool_layout.h"

namespace apollo {
namespace cyber {
namespace event {

// Keeps the pool's account of the trace right at every instruction, so that the
// process may die anywhere. The trace's length and the progress of any number
// of chunks change together, by one store of the header's epoch:
//
//   write lines; update state(); Stage() each chunk; Commit()
//
// Until that store, a successor sees the old length, cuts the file to it and
// writes the same events again. One thread at a time.
class Journal {
 public:
  // Leaves room to count on in a chunk's 48 bits.
  static constexpr uint64_t kMaxEpoch = uint64_t{1} << 47;

  // Takes over a pool, and undoes what was staged in it but not committed.
  explicit Journal(const PoolView& pool);

  // How many of a chunk's records are in the trace, in a pool at `epoch`.
  static uint32_t Written(const Chunk& chunk, uint64_t epoch);
  uint32_t Written(const Chunk& chunk) const { return Written(chunk, epoch_); }

  const RunInfo& run() const { return header_->run; }

  // The next checkpoint.
  Checkpoint& state() { return state_; }

  void Stage(Chunk* chunk, uint32_t written);
  void Commit();

 private:
  PoolHeader* const header_;
  uint64_t epoch_;
  Checkpoint state_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_JOURNAL_H_
