#include "cyber/event/buffer/thread_writer.h"

#include <algorithm>

namespace apollo {
namespace cyber {
namespace event {

void ThreadWriter::Detach() {
  if (chunk_ != nullptr) {
    context_.chunks->Park(chunk_);
  }
  if (spare_ != nullptr) {
    context_.chunks->ReturnSpare(spare_);
  }
  *this = ThreadWriter();
}

void ThreadWriter::Append(const EventArgs& event, uint64_t ticks,
                          const std::string* adder) {
  NameRef ref;
  std::string name;
  if (!context_.names->Find(event.kind, event.id, &ref)) {
    name = context_.look_up(event.kind, event.id);
    ref = context_.names->Add(event.kind, event.id,
                              Clip({name.data(), name.size()}));
  }
  const size_t adder_size = adder == nullptr
                                ? size_t{Record::kNoAdder}
                                : std::min(adder->size(), kMaxTextBytes);
  if (!Put(ToRecord(event, ticks, ref, adder_size), name.data(),
           adder == nullptr ? "" : adder->data())) {
    context_.chunks->CountDrop();
  }
}

bool ThreadWriter::AppendMark(uint64_t ticks, const std::string& reason) {
  const EventArgs mark = {RecordKind::kMark, 0, 0, 0, 0};
  const size_t size = std::min(reason.size(), kMaxReasonBytes);
  return Put(ToRecord(mark, ticks, NameRef{0}, size), "", reason.data());
}

bool ThreadWriter::Put(const Record& record, const char* name,
                       const char* adder) {
  while (used_ + record.length() > Chunk::kCapacity) {
    if (!NextChunk()) {
      return false;
    }
  }
  Record* const slot = chunk_->records + used_;
  *slot = record;
  const size_t name_size = record.inline_name_size();
  char* const text = reinterpret_cast<char*>(slot + 1);
  std::copy_n(name, name_size, text);
  std::copy_n(adder, record.text_size() - name_size, text + name_size);
  Commit(record.length());
  return true;
}

bool ThreadWriter::NextChunk() {
  if (chunk_ != nullptr) {
    // After this store the IO thread may reuse the chunk, so this thread must
    // not touch it again. Release pairs with the acquire in
    // LaneMerger::Refill().
    chunk_->committed.store(used_ | Chunk::kSealed, std::memory_order_release);
  }
  chunk_ = lane_ == 0 ? context_.chunks->Adopt() : nullptr;
  if (chunk_ == nullptr) {
    chunk_ = context_.chunks->Open(lane_, spare_);
  }
  if (chunk_ == nullptr) {
    used_ = Chunk::kCapacity;
    return false;
  }
  if (lane_ != 0) {
    spare_ = context_.chunks->TakeSpare();
    PrefetchForWrite(spare_);
  }
  lane_ = chunk_->lane;
  used_ = chunk_->committed.load(std::memory_order_relaxed);
  return true;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
