#ifndef CYBER_EVENT_FORMAT_COMPACT_DICTIONARY_H_
#define CYBER_EVENT_FORMAT_COMPACT_DICTIONARY_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "cyber/event/format/encoding.h"
#include "cyber/event/format/index_table.h"

namespace apollo {
namespace cyber {
namespace event {

// Numbers the subjects and the kinds of compact_trace.proto for CompactEncoder,
// and encodes each when it is first used. Not thread-safe.
class CompactDictionary {
 public:
  // Every index is below 2^kIndexBits, since the encoder limits the size.
  static constexpr int kIndexBits = 20;

  // The fields of a Kind message.
  struct Kind {
    enum Flag : uint32_t {
      kListsSeqStep = 1 << 0,
      kListsStamp = 1 << 1,
      kListsAdder = 1 << 2,
      kListsCauses = 1 << 3,
      kOmitsCauses = 1 << 4,
      kListsUsage = 1 << 5,
      // These say which fields `detail` and `number` stand for. Without the
      // first, `number` is the seq's step.
      kHasProcessorAndState = 1 << 6,
      kHasReader = 1 << 7,
      kHasTask = 1 << 8,
    };

    int32_t type;
    int32_t id;
    uint32_t subject;
    // It needs only 32 bits. But then GCC stores it narrow and loads it
    // wide, and that stall costs a quarter of the encoding.
    uint64_t flags;
    int32_t detail;
    int32_t number;
  };

  // What the current block has said of a subject's seq.
  struct Sequence {
    uint64_t seq;
    int64_t listed_steps[2];  // The two that were listed last.
  };

  // The dictionary as it was at some time.
  struct Extent {
    size_t bytes;
    uint32_t subjects;
    uint32_t kinds;
  };

  // These return the index of an entry, which they add if it is new.
  __attribute__((always_inline)) uint32_t SubjectOf(const EventName& name,
                                                    uint64_t writer_id = 0) {
    const uint32_t index = name.is_interned
                               ? interned_.Find(KeyOf(name.text, writer_id))
                               : IndexTable::kNone;
    return index != IndexTable::kNone ? index : FindByText(name, writer_id);
  }
  __attribute__((always_inline)) uint32_t KindOf(const Kind& kind) {
    const uint32_t index = kinds_.Find(KeyOf(kind));
    if (__builtin_expect(index != IndexTable::kNone, 1)) {
      return index;
    }
    // Passing `kind` itself would keep it in memory, where loading fields that
    // were just stored stalls the CPU at every event.
    return AddKind({kind.type, kind.id, kind.subject, kind.flags, kind.detail,
                    kind.number});
  }

  // The result is valid until a subject is added.
  Sequence* SequenceOf(uint32_t subject) { return &sequences_[subject]; }
  void ResetSequences();

  Extent extent() const {
    return {entries_.size(), static_cast<uint32_t>(sequences_.size()),
            kind_count_};
  }

  // Appends the fields of a Block that give the entries added after `known`.
  void AppendEntries(const Extent& known, std::string* block) const;

  void Clear();

 private:
  static IndexTable::Key KeyOf(Text interned, uint64_t writer_id) {
    return {reinterpret_cast<uintptr_t>(interned.data), interned.size,
            writer_id};
  }
  static IndexTable::Key KeyOf(const Kind& kind) {
    const auto join = [](uint32_t high, uint32_t low) {
      return uint64_t{high} << 32 | low;
    };
    return {join(kind.type, kind.id), kind.flags << 32 | kind.subject,
            join(kind.detail, kind.number)};
  }

  uint32_t FindByText(EventName name, uint64_t writer_id);
  uint32_t AddKind(Kind kind);

  // This has every subject, by its encoded message.
  std::unordered_map<std::string, uint32_t> subjects_;
  // This finds those with an interned name again, by the name's address.
  IndexTable interned_;
  std::vector<Sequence> sequences_;
  IndexTable kinds_;
  uint32_t kind_count_ = 0;

  // The fields `subjects` and `kinds` of a Block, in the order of their use.
  std::string entries_;
  std::string message_;
};

// Appends a field of type `bytes`, with control characters written as \xNN.
void AppendEscapedField(int field, Text text, std::string* out);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_COMPACT_DICTIONARY_H_
