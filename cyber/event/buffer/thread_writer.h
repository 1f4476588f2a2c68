#ifndef CYBER_EVENT_BUFFER_THREAD_WRITER_H_
#define CYBER_EVENT_BUFFER_THREAD_WRITER_H_

#include <atomic>
#include <cstdint>
#include <string>

#include "cyber/event/buffer/chunk_pool.h"
#include "cyber/event/buffer/name_table.h"
#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

// The arguments of one recording call.
struct EventArgs {
  RecordKind kind;
  int event;          // A SchedPerf or a TransPerf.
  uint64_t id;        // Identifies the task or the channel.
  uint64_t payload;   // See Record.
  uint64_t stamp_ns;  // See Record.
};

// Returns the name of a task or a channel, or "" if `id` is not registered.
using NameLookup = std::string (*)(RecordKind kind, uint64_t id);

// The objects that all writers of one pool share.
struct WriterContext {
  ChunkPool* chunks;
  NameTable* names;
  NameLookup look_up;
};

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

// Appends one thread's events to the pool. It has a constant initialiser and no
// destructor, so as a thread_local it needs no initialisation check, and it
// still works while the thread's other destructors run. Not thread-safe.
class ThreadWriter {
 public:
  bool attached() const { return context_.chunks != nullptr; }
  void Attach(const WriterContext& context) { context_ = context; }

  // Leaves the rest of the current chunk to another thread.
  void Detach();

  // The fast path. It returns false and does nothing unless the writer is
  // attached, the name is interned, and the current chunk has room.
  bool TryAppend(const EventArgs& event, uint64_t ticks) {
    NameRef name;
    if (__builtin_expect(used_ == Chunk::kCapacity ||
                             !context_.names->Find(event.kind, event.id, &name),
                         0)) {
      return false;
    }
    if (spare_ != nullptr) {
      PrefetchForWrite(spare_->records + used_);
    }
    chunk_->records[used_] = ToRecord(event, ticks, name, Record::kNoAdder);
    Commit(1);
    return true;
  }

  // The slow path, which handles every case once the writer is attached.
  // `adder` may be null. If the pool is full, the event is counted as dropped.
  void Append(const EventArgs& event, uint64_t ticks, const std::string* adder);

  // Returns false if the pool is full.
  bool AppendMark(uint64_t ticks, const std::string& reason);

 private:
  static Record ToRecord(const EventArgs& event, uint64_t ticks, NameRef name,
                         size_t adder_size) {
    return {ticks,
            event.stamp_ns,
            event.payload,
            name,
            static_cast<int8_t>(event.event),
            event.kind,
            static_cast<uint16_t>(adder_size)};
  }

  void Commit(uint32_t records) {
    used_ += records;
    // Release pairs with the acquire in LaneMerger::Refill().
    chunk_->committed.store(used_, std::memory_order_release);
  }

  bool Put(const Record& record, const char* name, const char* adder);
  bool NextChunk();

  Chunk* chunk_ = nullptr;
  // Once a thread has filled a chunk, it reserves its next one in advance, and
  // prefetches it while the current one fills.
  Chunk* spare_ = nullptr;
  // Counts the records in `chunk_`. It is kCapacity when there is no chunk, so
  // that the fast path needs only one check.
  uint32_t used_ = Chunk::kCapacity;
  uint64_t lane_ = 0;  // It is 0 until the thread has had a chunk.
  WriterContext context_ = {};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_THREAD_WRITER_H_
