#ifndef CYBER_EVENT_BUFFER_THREAD_WRITER_H_
#define CYBER_EVENT_BUFFER_THREAD_WRITER_H_

#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>

#include "cyber/event/buffer/chunk_cursor.h"
#include "cyber/event/buffer/chunk_pool.h"
#include "cyber/event/buffer/name_table.h"
#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/buffer/work.h"
#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

using recorder_internal::ChunkCursor;
using recorder_internal::EventArgs;

// Returns the name of a task or a channel, or "" if `id` is not registered.
using NameLookup = std::string (*)(RecordKind kind, uint64_t id);

// The objects that all writers of one pool share.
struct WriterContext {
  ChunkPool* chunks;
  NameTable* names;
  NameLookup look_up;
};

// Appends one thread's events to the pool. It has a constant initialiser and no
// destructor, so as a thread_local it needs no initialisation check, and it
// still works while the thread's other destructors run. Not thread-safe.
class ThreadWriter {
 public:
  bool attached() const { return context_.chunks != nullptr; }
  void Attach(const WriterContext& context) {
    context_ = context;
    context_.chunks->CountWriters(1);
  }

  // Between two calls of this class, its thread may append through the cursor.
  ChunkCursor* cursor() { return &cursor_; }

  // Leaves the rest of the current chunk to another thread.
  void Detach();

  // The fast path. It returns false and does nothing unless the writer is
  // attached, the name is interned, and the current chunk has room.
  bool TryAppend(const EventArgs& event, uint64_t ticks) {
    return TryAppend(event, event.kind, ticks);
  }

  // Goes on to the spare chunk if there is one and the current chunk is full.
  // It is inline because this is rare enough for all other code to be cold.
  __attribute__((always_inline)) void LeaveFullChunk() {
    if (!cursor_.HasRoomFor(1) && cursor_.spare != nullptr) {
      TurnToSpare();
    }
  }

  // The slow path, which handles every case once the writer is attached.
  // `adder` may be null. If the pool is full, the event is counted as dropped.
  void Append(const EventArgs& event, uint64_t ticks, const std::string* adder);

  // Returns false if the pool is full.
  bool AppendMark(uint64_t ticks, const std::string& reason);

  // These append the events of perf_flow.h, and handle every case once the
  // writer is attached. `kind` is kCallbackBegin or kCallbackEnd. Work that has
  // been handed over cannot have a brief usage.
  void AppendStage(TransPerf stage, const MessageId& message, uint64_t ticks);
  void AppendCallback(RecordKind kind, uint64_t reader_id,
                      const MessageId& message, uint64_t ticks);
  void AppendCallbackEnd(uint64_t reader_id, const MessageId& message,
                         uint64_t ticks, BriefUsage usage);
  void AppendCallbackEnd(uint64_t reader_id, const MessageId& message,
                         uint64_t ticks, const StretchUsage& usage);
  void AppendSend(const MessageId& message, const flow_internal::Work& work,
                  uint64_t ticks);
  void AppendSend(const MessageId& message, const flow_internal::Work& work,
                  uint64_t ticks, BriefUsage usage);
  void AppendSend(const MessageId& message, const flow_internal::Work& work,
                  uint64_t ticks, const StretchUsage& usage);

  // These append the SWAP_OUT of a measured run, once the writer is attached.
  // The payload is from Record::SchedPayload().
  void AppendRunEnd(uint64_t task_id, uint64_t payload, uint64_t ticks,
                    BriefUsage usage, uint64_t period_ns);
  void AppendRunEnd(uint64_t task_id, uint64_t payload, uint64_t ticks,
                    const StretchUsage& usage, uint64_t period_ns);

 private:
  // A record that is in the chunk but not yet committed.
  struct Draft {
    char* trailer;  // It is null if the record was dropped.
    uint32_t length;
  };

  template <typename T>
  static char* PutBytes(const T& value, char* out) {
    std::memcpy(out, &value, sizeof(T));
    return out + sizeof(T);
  }

  static EventArgs ArgsOf(RecordKind kind, TransPerf stage,
                          const MessageId& message) {
    return {kind, static_cast<int>(stage), message.channel_id, message.seq,
            message.writer_id};
  }

  // `name_kind` says whether the id is a task's or a channel's.
  bool TryAppend(const EventArgs& event, RecordKind name_kind, uint64_t ticks) {
    NameRef name;
    if (__builtin_expect(!cursor_.HasRoomFor(1) ||
                             !context_.names->Find(name_kind, event.id, &name),
                         0)) {
      return false;
    }
    cursor_.Append(event, name, ticks);
    return true;
  }

  // Returns the name of a task or a channel, and interns it if possible. If the
  // result is inline, `text` has the name.
  NameRef Intern(RecordKind kind, uint64_t id, std::string* text);
  // The same, for a name that is left out unless it is interned.
  NameRef Intern(RecordKind kind, uint64_t id) {
    NameRef name;
    return __builtin_expect(context_.names->Find(kind, id, &name), 1)
               ? name
               : InternSlowly(kind, id);
  }
  NameRef InternSlowly(RecordKind kind, uint64_t id);

  // These write a record up to its trailer. If the pool is full, they count its
  // events as dropped.
  Draft Begin(RecordKind kind, TransPerf stage, const MessageId& message,
              uint64_t ticks, size_t trailer_size);
  Draft BeginSlowly(RecordKind kind, TransPerf stage, const MessageId& message,
                    uint64_t ticks, size_t trailer_size);
  Draft Place(const Record& record, const char* name);

  // `measured` has the MeasuredBytes() of `kind`.
  void PutCallback(RecordKind kind, uint64_t reader_id,
                   const MessageId& message, uint64_t ticks,
                   const void* measured);
  void PutCallbackSlowly(RecordKind kind, uint64_t reader_id,
                         const MessageId& message, uint64_t ticks,
                         const void* measured);
  void PutSend(RecordKind kind, const MessageId& message,
               const flow_internal::Work& work, uint64_t ticks,
               const void* measured);
  static void PutMeasured(RecordKind kind, const void* measured, char* out) {
    if (measured != nullptr) {
      std::memcpy(out, measured, MeasuredBytes(kind));
    }
  }

  bool Put(const Record& record, const char* name, const char* trailer);
  bool NextChunk();

  void Seal() {
    // After this store the IO thread may reuse the chunk, so this thread must
    // not touch it again. Release pairs with the acquire in
    // LaneMerger::Refill().
    cursor_.chunk->committed.store(cursor_.used | Chunk::kSealed,
                                   std::memory_order_release);
  }

  void TakeSpare() {
    cursor_.spare = context_.chunks->TakeSpare();
    recorder_internal::PrefetchForWrite(cursor_.spare);
  }

  // A thread that has a spare chunk also has a current one.
  __attribute__((always_inline)) void TurnToSpare() {
    recorder_internal::PrefetchForWrite(cursor_.spare);
    Seal();
    context_.chunks->OpenSpare(lane_, cursor_.spare);
    cursor_.chunk = cursor_.spare;
    cursor_.used = 0;
    TakeSpare();
  }

  ChunkCursor cursor_;
  uint64_t lane_ = 0;  // It is 0 until the thread has had a chunk.
  WriterContext context_ = {};
};

// The functions below run for every message, so they are always inlined.

__attribute__((always_inline)) inline ThreadWriter::Draft ThreadWriter::Begin(
    RecordKind kind, TransPerf stage, const MessageId& message, uint64_t ticks,
    size_t trailer_size) {
  const uint32_t length = Record::LengthWith(trailer_size);
  NameRef name;
  if (__builtin_expect(!cursor_.HasRoomFor(length) ||
                           !context_.names->Find(RecordKind::kTransport,
                                                 message.channel_id, &name),
                       0)) {
    return BeginSlowly(kind, stage, message, ticks, trailer_size);
  }
  Record* const slot = cursor_.Reserve(length);
  *slot = ToRecord(ArgsOf(kind, stage, message), ticks, name, trailer_size);
  return {reinterpret_cast<char*>(slot + 1), length};
}

__attribute__((always_inline)) inline void ThreadWriter::AppendStage(
    TransPerf stage, const MessageId& message, uint64_t ticks) {
  const Draft draft = Begin(RecordKind::kStage, stage, message, ticks, 0);
  if (draft.trailer != nullptr) {
    cursor_.Commit(draft.length);
  }
}

__attribute__((always_inline)) inline void ThreadWriter::PutCallback(
    RecordKind kind, uint64_t reader_id, const MessageId& message,
    uint64_t ticks, const void* measured) {
  NameRef reader;
  if (__builtin_expect(
          !context_.names->Find(RecordKind::kSched, reader_id, &reader), 0)) {
    PutCallbackSlowly(kind, reader_id, message, ticks, measured);
    return;
  }
  const Draft draft = Begin(kind, TransPerf::CALLBACK, message, ticks,
                            sizeof(reader) + MeasuredBytes(kind));
  if (draft.trailer != nullptr) {
    PutMeasured(kind, measured, PutBytes(reader, draft.trailer));
    cursor_.Commit(draft.length);
  }
}

__attribute__((always_inline)) inline void ThreadWriter::AppendCallback(
    RecordKind kind, uint64_t reader_id, const MessageId& message,
    uint64_t ticks) {
  PutCallback(kind, reader_id, message, ticks, nullptr);
}

__attribute__((always_inline)) inline void ThreadWriter::AppendCallbackEnd(
    uint64_t reader_id, const MessageId& message, uint64_t ticks,
    BriefUsage usage) {
  PutCallback(RecordKind::kBriefCallbackEnd, reader_id, message, ticks, &usage);
}

__attribute__((always_inline)) inline void ThreadWriter::PutSend(
    RecordKind kind, const MessageId& message, const flow_internal::Work& work,
    uint64_t ticks, const void* measured) {
  const flow_internal::Work::Summary& summary = work.summary;
  const int count = summary.cause_count;
  const Draft draft = Begin(
      kind, TransPerf::TRANSMIT_BEGIN, message, ticks,
      sizeof(SendTrailer) + count * sizeof(CauseEntry) + MeasuredBytes(kind));
  if (draft.trailer == nullptr) {
    return;
  }
  const NameRef task = summary.task_id == 0
                           ? NameRef::At(NameRef::kInline, 0)
                           : Intern(RecordKind::kSched, summary.task_id);
  char* out =
      PutBytes(SendTrailer{summary.began_ticks, task, summary.omits_causes},
               draft.trailer);
  for (int i = 0; i < count; ++i) {
    const MessageId& cause = work.causes[i];
    const NameRef channel = Intern(RecordKind::kTransport, cause.channel_id);
    // GCC would build a whole CauseEntry on the stack, and stall on loading it.
    out = PutBytes(cause.seq, PutBytes(cause.writer_id, out));
    out = PutBytes(uint32_t{0}, PutBytes(channel, out));
  }
  PutMeasured(kind, measured, out);
  cursor_.Commit(draft.length);
}

__attribute__((always_inline)) inline void ThreadWriter::AppendSend(
    const MessageId& message, const flow_internal::Work& work, uint64_t ticks) {
  PutSend(RecordKind::kSend, message, work, ticks, nullptr);
}

__attribute__((always_inline)) inline void ThreadWriter::AppendSend(
    const MessageId& message, const flow_internal::Work& work, uint64_t ticks,
    BriefUsage usage) {
  PutSend(RecordKind::kBriefSend, message, work, ticks, &usage);
}

__attribute__((always_inline)) inline void ThreadWriter::AppendRunEnd(
    uint64_t task_id, uint64_t payload, uint64_t ticks, BriefUsage usage,
    uint64_t period_ns) {
  if (period_ns != 0 || !TryAppend({RecordKind::kBriefRunEnd,
                                    static_cast<int>(SchedPerf::SWAP_OUT),
                                    task_id, payload, usage.bits},
                                   RecordKind::kSched, ticks)) {
    AppendRunEnd(task_id, payload, ticks, usage.Unpack(), period_ns);
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_THREAD_WRITER_H_
