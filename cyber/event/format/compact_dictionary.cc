#include "cyber/event/format/compact_dictionary.h"

#include <algorithm>

#include "cyber/event/format/compact_fields.h"
#include "cyber/event/format/wire_format.h"

namespace apollo {
namespace cyber {
namespace event {

void AppendEscapedField(int field, Text text, std::string* out) {
  char escaped[kMaxEscapedBytes];
  FieldWriter(out).Bytes(field, escaped,
                         PutEscaped(Clip(text), escaped) - escaped);
}

uint32_t CompactDictionary::FindByText(EventName name, uint64_t writer_id) {
  message_.clear();
  AppendEscapedField(SubjectField::kName, name.text, &message_);
  if (writer_id != 0) {
    FieldWriter(&message_).Fixed64(SubjectField::kWriterId, writer_id);
  }
  auto subject = subjects_.find(message_);
  if (subject == subjects_.end()) {
    subject = subjects_.emplace(message_, extent().subjects).first;
    sequences_.emplace_back();
    FieldWriter(&entries_).Bytes(BlockField::kSubjects, message_.data(),
                                 message_.size());
  }
  if (name.is_interned) {
    interned_.Add(KeyOf(name.text, writer_id), subject->second);
  }
  return subject->second;
}

uint32_t CompactDictionary::AddKind(Kind kind) {
  const auto has = [&kind](Kind::Flag flag) {
    return (kind.flags & flag) != 0;
  };
  message_.clear();
  FieldWriter fields(&message_);
  fields.Signed(KindField::kType, kind.type);
  fields.Signed(KindField::kId, kind.id);
  fields.Unsigned(KindField::kSubject, kind.subject);
  if (has(Kind::kHasProcessorAndState)) {
    fields.Signed(KindField::kProcessor, kind.detail, /*default_value=*/-1);
    fields.Signed(KindField::kState, kind.number, /*default_value=*/-1);
  } else {
    fields.Signed(KindField::kSeqStep, kind.number);
  }
  fields.Unsigned(KindField::kListsSeqStep, has(Kind::kListsSeqStep));
  fields.Unsigned(KindField::kListsStamp, has(Kind::kListsStamp));
  fields.Unsigned(KindField::kListsAdder, has(Kind::kListsAdder));
  if (has(Kind::kHasReader)) {
    fields.Varint(KindField::kReader, kind.detail);
  }
  fields.Unsigned(KindField::kListsCauses, has(Kind::kListsCauses));
  fields.Unsigned(KindField::kOmitsCauses, has(Kind::kOmitsCauses));
  if (has(Kind::kHasTask)) {
    fields.Varint(KindField::kTask, kind.detail);
  }
  fields.Unsigned(KindField::kListsUsage, has(Kind::kListsUsage));
  FieldWriter(&entries_).Bytes(BlockField::kKinds, message_.data(),
                               message_.size());
  kinds_.Add(KeyOf(kind), kind_count_);
  return kind_count_++;
}

void CompactDictionary::ResetSequences() {
  std::fill(sequences_.begin(), sequences_.end(), Sequence());
}

void CompactDictionary::AppendEntries(const Extent& known,
                                      std::string* block) const {
  if (known.bytes < entries_.size()) {
    FieldWriter fields(block);
    fields.Unsigned(BlockField::kFirstSubject, known.subjects);
    fields.Unsigned(BlockField::kFirstKind, known.kinds);
    block->append(entries_, known.bytes, std::string::npos);
  }
}

void CompactDictionary::Clear() {
  subjects_.clear();
  interned_.Clear();
  sequences_.clear();
  kinds_.Clear();
  kind_count_ = 0;
  entries_.clear();
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
