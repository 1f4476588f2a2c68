#ifndef CYBER_EVENT_BUFFER_THREAD_WRITER_H_
#define CYBER_EVENT_BUFFER_THREAD_WRITER_H_

#include <atomic>
#include <cstdint>
#include <string>

#include "cyber/event/buffer/chunk_pool.h"
#include "cyber/event/buffer/name_table.h"
#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/format/text_encoder.h"

namespace apollo {
namespace cyber {
namespace event {

// An event as its caller gives it.
struct Event {
  RecordKind kind;
  int event;
  uint64_t id;        // Of the task or the channel.
  uint64_t payload;   // As in Record.
  uint64_t stamp_ns;  // As in Record.
};

// The name of a task or a channel; "" if it has none.
using NameLookup = std::string (*)(RecordKind kind, uint64_t id);

// What the writers of one pool share.
struct WriterContext {
  ChunkPool* chunks;
  NameTable* names;
  NameLookup look_up;
};

// Takes a cache line from the core that read it last, ahead of a store. Any
// address is safe.
inline void PrefetchForWrite(const void* address) {
#if defined(__x86_64__)
  asm("prefetchw (%0)" : : "r"(address));  // GCC wants -mprfchw for this.
#else
  __builtin_prefetch(address, 1);
#endif
}

// Appends one thread's events to the pool. It has a constant initialiser and no
// destructor, so that as a thread_local it needs no guard and serves to the
// end.
class ThreadWriter {
 public:
  bool attached() const { return context_.chunks != nullptr; }
  void Attach(const WriterContext& context) { context_ = context; }

  // Leaves the rest of the current chunk to another thread.
  void Detach();

  // The usual case: false, with nothing done, unless the writer is attached,
  // knows the name and has room in its chunk.
  bool TryAppend(const Event& event, uint64_t ticks) {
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

  // Any case, once attached. A null `adder` means "-". Counts the event as
  // dropped if the pool has no room.
  void Append(const Event& event, uint64_t ticks, const std::string* adder);

  // False if the pool has no room.
  bool AppendMark(uint64_t ticks, const std::string& reason);

 private:
  static Record ToRecord(const Event& event, uint64_t ticks, NameRef name,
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
    chunk_->committed.store(used_, std::memory_order_release);  // See Chunk.
  }

  bool Put(const Record& record, const char* name, const char* adder);
  bool NextChunk();

  Chunk* chunk_ = nullptr;
  // The next chunk of a thread that has filled one. It is drawn into this
  // core's cache as the current one fills.
  Chunk* spare_ = nullptr;
  uint32_t used_ = Chunk::kCapacity;  // No chunk is like a full one.
  uint64_t lane_ = 0;
  WriterContext context_ = {};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_THREAD_WRITER_H_
