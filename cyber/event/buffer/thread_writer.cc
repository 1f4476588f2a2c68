#include "cyber/event/buffer/thread_writer.h"

#include <algorithm>

namespace apollo {
namespace cyber {
namespace event {

void ThreadWriter::Detach() {
  if (cursor_.chunk != nullptr) {
    context_.chunks->Park(cursor_.chunk);
  }
  if (cursor_.spare != nullptr) {
    context_.chunks->ReturnSpare(cursor_.spare);
  }
  if (attached()) {
    context_.chunks->CountWriters(-1);
  }
  *this = ThreadWriter();
}

void ThreadWriter::Append(const EventArgs& event, uint64_t ticks,
                          const std::string* adder) {
  std::string name;
  const NameRef ref = Intern(event.kind, event.id, &name);
  const size_t adder_size = adder == nullptr
                                ? size_t{Record::kNoTrailer}
                                : std::min(adder->size(), kMaxTextBytes);
  Put(ToRecord(event, ticks, ref, adder_size), name.data(),
      adder == nullptr ? "" : adder->data());
}

bool ThreadWriter::AppendMark(uint64_t ticks, const std::string& reason) {
  const EventArgs mark = {RecordKind::kMark, 0, 0, 0, 0};
  const size_t size = std::min(reason.size(), kMaxReasonBytes);
  return Put(ToRecord(mark, ticks, NameRef{0}, size), "", reason.data());
}

NameRef ThreadWriter::Intern(RecordKind kind, uint64_t id, std::string* text) {
  NameRef name;
  if (context_.names->Find(kind, id, &name)) {
    return name;
  }
  *text = context_.look_up(kind, id);
  return context_.names->Add(kind, id, Clip({text->data(), text->size()}));
}

NameRef ThreadWriter::InternSlowly(RecordKind kind, uint64_t id) {
  std::string ignored;
  return Intern(kind, id, &ignored);
}

ThreadWriter::Draft ThreadWriter::BeginSlowly(RecordKind kind, TransPerf stage,
                                              const MessageId& message,
                                              uint64_t ticks,
                                              size_t trailer_size) {
  std::string name;
  const NameRef ref = Intern(RecordKind::kTransport, message.channel_id, &name);
  return Place(ToRecord(ArgsOf(kind, stage, message), ticks, ref, trailer_size),
               name.data());
}

ThreadWriter::Draft ThreadWriter::Place(const Record& record,
                                        const char* name) {
  while (!cursor_.HasRoomFor(record.length())) {
    if (!NextChunk()) {
      context_.chunks->CountDrops(EventCount(record.kind));
      return {nullptr, 0};
    }
  }
  Record* const slot = cursor_.chunk->records + cursor_.used;
  *slot = record;
  char* const text = reinterpret_cast<char*>(slot + 1);
  return {std::copy_n(name, record.inline_name_size(), text), record.length()};
}

void ThreadWriter::PutCallbackSlowly(RecordKind kind, uint64_t reader_id,
                                     const MessageId& message, uint64_t ticks,
                                     const void* measured) {
  std::string name;
  const NameRef reader = Intern(RecordKind::kSched, reader_id, &name);
  const size_t name_size = reader.is_inline() ? reader.size() : 0;
  const Draft draft =
      BeginSlowly(kind, TransPerf::CALLBACK, message, ticks,
                  sizeof(reader) + name_size + MeasuredBytes(kind));
  if (draft.trailer != nullptr) {
    PutMeasured(
        kind, measured,
        std::copy_n(name.data(), name_size, PutBytes(reader, draft.trailer)));
    cursor_.Commit(draft.length);
  }
}

void ThreadWriter::AppendCallbackEnd(uint64_t reader_id,
                                     const MessageId& message, uint64_t ticks,
                                     const StretchUsage& usage) {
  PutCallback(RecordKind::kMeasuredCallbackEnd, reader_id, message, ticks,
              &usage);
}

void ThreadWriter::AppendSend(const MessageId& message,
                              const flow_internal::Work& work, uint64_t ticks,
                              const StretchUsage& usage) {
  if (work.summary.measuring != flow_internal::Work::Measuring::kTakenUp) {
    PutSend(RecordKind::kMeasuredSend, message, work, ticks, &usage);
    return;
  }
  char measured[MeasuredBytes(RecordKind::kHandedOverSend)];
  PutBytes(usage,
           PutBytes(HandoverTrailer{work.start.ticks, work.past.waited_ticks,
                                    work.past.usage},
                    measured));
  PutSend(RecordKind::kHandedOverSend, message, work, ticks, measured);
}

void ThreadWriter::AppendRunEnd(uint64_t task_id, uint64_t payload,
                                uint64_t ticks, const StretchUsage& usage,
                                uint64_t period_ns) {
  constexpr RecordKind kKind = RecordKind::kRunEnd;
  std::string name;
  const NameRef task = Intern(RecordKind::kSched, task_id, &name);
  const EventArgs swap = {kKind, static_cast<int>(SchedPerf::SWAP_OUT), task_id,
                          payload, 0};
  const Draft draft =
      Place(ToRecord(swap, ticks, task, MeasuredBytes(kKind)), name.data());
  if (draft.trailer != nullptr) {
    PutBytes(usage, PutBytes(period_ns, draft.trailer));
    cursor_.Commit(draft.length);
  }
}

bool ThreadWriter::Put(const Record& record, const char* name,
                       const char* trailer) {
  const Draft draft = Place(record, name);
  if (draft.trailer == nullptr) {
    return false;
  }
  std::copy_n(trailer, record.text_size() - record.inline_name_size(),
              draft.trailer);
  cursor_.Commit(draft.length);
  return true;
}

bool ThreadWriter::NextChunk() {
  if (cursor_.spare != nullptr) {
    TurnToSpare();
    return true;
  }
  if (cursor_.chunk != nullptr) {
    Seal();
  }
  cursor_.chunk = lane_ == 0 ? context_.chunks->Adopt() : nullptr;
  if (cursor_.chunk == nullptr) {
    cursor_.chunk = context_.chunks->Open(lane_);
  }
  if (cursor_.chunk == nullptr) {
    cursor_.used = Chunk::kCapacity;
    return false;
  }
  if (lane_ != 0) {
    TakeSpare();
  }
  lane_ = cursor_.chunk->lane;
  cursor_.used = cursor_.chunk->committed.load(std::memory_order_relaxed);
  return true;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
