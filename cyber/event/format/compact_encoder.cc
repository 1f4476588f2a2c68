#include "cyber/event/format/compact_encoder.h"

#include <algorithm>

#include "cyber/event/format/compact_fields.h"
#include "cyber/event/format/compact_frame.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

// A dictionary is replaced after this many bytes of frames, or this many times
// its own size if that is more. A short life lets a reader enter sooner, and
// limits what a long stretch of damage can cost; a long one saves space.
constexpr uint64_t kShortestDictionaryLife = 32 * 1024;
constexpr uint64_t kDictionaryLifeFactor = 32;

// It is also replaced at this size. One batch can add kBatchBytes and the names
// of two events, which leaves even a restated frame under kMaxFrameBytes.
constexpr size_t kFullDictionaryBytes = 224 * 1024;

// An id below this takes two bytes.
constexpr uint32_t kDictionaryIds = 1 << 14;

std::string FrameOf(const std::string& block) {
  std::string frame;
  AppendFrame(block, &frame);
  return frame;
}

// Calls `visit` for each of the whole frames that `bytes` begins with.
template <typename Visit>
void ForEachFrame(Text bytes, Visit visit) {
  for (Frame frame; (frame = Frame::At(bytes)).shape == Frame::Shape::kWhole;
       bytes = {bytes.data + frame.bytes.size, bytes.size - frame.bytes.size}) {
    visit(frame);
  }
}

// Counts the varints of the field `events`, which MakeFrame() puts first.
uint64_t CountEventsOf(Text block) {
  constexpr char kEventsTag = '\x0a';
  const auto ends_varint = [](char byte) { return (byte & 0x80) == 0; };
  if (block.size == 0 || block.data[0] != kEventsTag) {
    return 0;
  }
  const char* next = block.data + 1;
  size_t size = 0;
  int shift = 0;
  do {
    size |= size_t{*next & 0x7fu} << shift;
    shift += 7;
  } while (!ends_varint(*next++));
  return std::count_if(next, next + size, ends_varint);
}

}  // namespace

constexpr const char* CompactEncoder::kFileExtension;
constexpr size_t CompactEncoder::kMaxClosingBytes;

std::string CompactEncoder::Opening(uint64_t wall_ns) {
  std::string opening;
  FieldWriter fields(&opening);
  fields.Varint(OpeningField::kVersion, kCompactVersion);
  fields.Fixed64(OpeningField::kOpenedNs, wall_ns);
  std::string block;
  FieldWriter(&block).Bytes(BlockField::kOpening, opening.data(),
                            opening.size());
  return FrameOf(block);
}

std::string CompactEncoder::Closing(uint64_t wall_ns) {
  std::string block;
  FieldWriter(&block).Fixed64(BlockField::kClosedNs, wall_ns);
  return FrameOf(block);
}

size_t CompactEncoder::IntactPrefixSize(Text written) {
  size_t size = 0;
  ForEachFrame(written,
               [&size](const Frame& frame) { size += frame.bytes.size; });
  return size;
}

uint64_t CompactEncoder::CountEvents(Text bytes) {
  uint64_t count = 0;
  ForEachFrame(bytes, [&count](const Frame& frame) {
    count += CountEventsOf(frame.block);
  });
  return count;
}

CompactEncoder::BatchBuilder CompactEncoder::BeginBatch() {
  const size_t size = dictionary_.extent().bytes;
  if (size >= kFullDictionaryBytes ||
      dictionary_distance_ >=
          std::max(kShortestDictionaryLife, kDictionaryLifeFactor * size)) {
    Restart();
  }
  dictionary_.ResetSequences();
  seq_steps_.clear();
  stamps_.clear();
  adder_fields_.clear();
  causes_.clear();
  usages_.Clear();
  stop_fields_.clear();
  return BatchBuilder(this);
}

void CompactEncoder::Restart() {
  if (dictionary_distance_ != 0) {
    dictionary_id_ = (dictionary_id_ + 1) % kDictionaryIds;
  }
  dictionary_.Clear();
  dictionary_distance_ = 0;
  given_once_ = given_twice_ = {};
  event_count_ = 0;
}

EncodedBatch CompactEncoder::Restate() {
  if (event_count_ == 0) {
    Restart();
  }
  dictionary_distance_ = 0;
  given_once_ = given_twice_ = {};
  return MakeFrame();
}

void CompactEncoder::ListStamp(uint64_t stamp_ns) {
  AppendFixed64(stamp_ns, &stamps_);
}

void CompactEncoder::ListAdder(Text adder) {
  AppendEscapedField(BlockField::kAdders, adder, &adder_fields_);
}

void CompactEncoder::ListCauses(const SendFields& fields) {
  const size_t count = std::min<size_t>(fields.cause_count, kMaxCauses);
  char numbers[(2 + 2 * kMaxCauses) * kMaxVarintBytes];
  char* end = PutVarint(count, PutVarint(fields.work_ns, numbers));
  for (size_t i = 0; i < count; ++i) {
    const MessageFields& cause = fields.causes[i];
    const uint32_t subject =
        dictionary_.SubjectOf(cause.channel, cause.writer_id);
    uint64_t& seq = dictionary_.SequenceOf(subject)->seq;
    end = PutVarint(subject, end);
    end = PutVarint(ZigZag(static_cast<int64_t>(cause.seq - seq)), end);
    seq = cause.seq;
  }
  causes_.append(numbers, end - numbers);
}

void CompactEncoder::ListStop(const StopFields& fields) {
  std::string stop;
  FieldWriter writer(&stop);
  writer.Fixed64(StopField::kStampNs, fields.stamp_ns);
  writer.Unsigned(StopField::kMinNs, fields.min_ns);
  writer.Unsigned(StopField::kMaxNs, fields.max_ns);
  FieldWriter(&stop_fields_)
      .Bytes(BlockField::kStops, stop.data(), stop.size());
}

// Steps recur where two writers without ids take turns, and where a reader
// stays some messages behind.
bool CompactEncoder::ListSeqStep(int64_t step,
                                 CompactDictionary::Sequence* sequence) {
  int64_t* const listed = sequence->listed_steps;
  if ((step == listed[0] || step == listed[1]) &&
      step == static_cast<int32_t>(step)) {
    return false;
  }
  listed[1] = listed[0];
  listed[0] = step;
  AppendVarint(ZigZag(step), &seq_steps_);
  return true;
}

EncodedBatch CompactEncoder::Finish(size_t events) {
  event_count_ = events;
  // Recovery appends to a file with an encoder of its own, so ids must not
  // always start at the same number.
  if (events != 0 && !has_dictionary_id_) {
    dictionary_id_ = first_ns_ % kDictionaryIds;
    has_dictionary_id_ = true;
  }
  return MakeFrame();
}

EncodedBatch CompactEncoder::MakeFrame() {
  block_.clear();
  if (event_count_ != 0) {
    AppendEvents();
  }
  block_ += stop_fields_;
  frame_.clear();
  if (!block_.empty()) {
    AppendFrame(block_, &frame_);
  }
  // A dictionary begins with a frame of events.
  if (event_count_ != 0 || dictionary_distance_ != 0) {
    dictionary_distance_ += frame_.size();
  }
  return {{frame_.data(), frame_.size()}, event_count_};
}

void CompactEncoder::AppendEvents() {
  int kind_bits = 0;
  while ((dictionary_.extent().kinds - 1) >> kind_bits != 0) {
    ++kind_bits;
  }
  constexpr int kIndexBits = CompactDictionary::kIndexBits;
  char* const packed = packed_events_.data();
  char* end = packed;
  std::for_each(events_.data(), events_.data() + event_count_,
                [&end, kind_bits](uint64_t event) {
                  const uint64_t kind = event % (1 << kIndexBits);
                  end = PutShortVarint(event >> kIndexBits << kind_bits | kind,
                                       end);
                });

  FieldWriter fields(&block_);
  fields.Packed(BlockField::kEvents, packed, end - packed);
  fields.Unsigned(BlockField::kKindBits, kind_bits);
  fields.Fixed64(BlockField::kFirstNs, first_ns_);
  fields.Unsigned(BlockField::kDictionaryId, dictionary_id_);
  fields.Unsigned(BlockField::kDictionaryDistance, dictionary_distance_);
  dictionary_.AppendEntries(given_twice_, &block_);
  fields.Packed(BlockField::kSeqSteps, seq_steps_.data(), seq_steps_.size());
  fields.Packed(BlockField::kStamps, stamps_.data(), stamps_.size());
  block_ += adder_fields_;
  fields.Packed(BlockField::kCauses, causes_.data(), causes_.size());
  fields.Packed(BlockField::kUsages, usages_.bytes().data(),
                usages_.bytes().size());

  given_twice_ = given_once_;
  given_once_ = dictionary_.extent();
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
