#ifndef CYBER_EVENT_FORMAT_COMPACT_ENCODER_H_
#define CYBER_EVENT_FORMAT_COMPACT_ENCODER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cyber/event/format/compact_dictionary.h"
#include "cyber/event/format/compact_usages.h"
#include "cyber/event/format/encoding.h"
#include "cyber/event/format/event.h"
#include "cyber/event/format/text.h"
#include "cyber/event/format/wire_format.h"

namespace apollo {
namespace cyber {
namespace event {

// Encodes the compact format, which compact_trace.proto and
// docs/trace_format.md describe. It is used like TextEncoder, but a batch
// relies on the dictionary of the batches before it. So unless those are the
// last bytes of the file, call Restart() before the batch or Restate() after.
//
// The text of an interned name must stay at its address, unchanged, until the
// next Restart(). The static functions are thread-safe; an object is not.
class CompactEncoder {
 public:
  class BatchBuilder;

  static constexpr const char* kFileExtension = ".trace";

  // The size of Closing(): a frame's header, and one field with the stamp.
  static constexpr size_t kMaxClosingBytes = 18;

  // These return the first and the last bytes of a file.
  static std::string Opening(uint64_t wall_ns);
  static std::string Closing(uint64_t wall_ns);

  // Given the bytes that a short write left in a file, returns how many of them
  // are whole frames. A batch is one frame.
  static size_t IntactPrefixSize(Text written);

  // Counts the events in whole frames that an encoder has made.
  static uint64_t CountEvents(Text bytes);

  // Starts a batch in the encoder's buffer, overwriting the previous batch.
  BatchBuilder BeginBatch();

  // Makes the next batch independent of the earlier ones. Call it between
  // batches, when one did not reach the file whole or a new file begins.
  void Restart();

  // Encodes the batch that was just finished again, independent of the earlier
  // ones, for when it turns out to begin a new file. The result replaces that
  // of Finish(), and may be larger. Later batches build on it.
  EncodedBatch Restate();

 private:
  using Kind = CompactDictionary::Kind;

  // A batch is full once it may have this size, not counting the dictionary's
  // older entries.
  static constexpr size_t kBatchBytes = 128 * 1024;
  // The most that an event adds to `events` and `seq_steps`.
  static constexpr size_t kMaxEventBytes = 8 + kMaxVarintBytes;
  static constexpr size_t kMaxEvents = kBatchBytes / kMaxEventBytes + 2;

  // A stamp is listed unless its ZigZag delta has at most this many bits, which
  // is 34 seconds either way. With its kind, it then makes a short varint.
  static constexpr int kDeltaBits = 56 - CompactDictionary::kIndexBits;

  // These add to the block's lists. They are rare, or long enough to be calls.
  void ListStamp(uint64_t stamp_ns);
  void ListAdder(Text adder);
  void ListCauses(const SendFields& fields);
  void ListStop(const StopFields& fields);
  // Returns whether it listed the step, which is better than a kind of its own
  // unless the step recurs.
  bool ListSeqStep(int64_t step, CompactDictionary::Sequence* sequence);

  EncodedBatch Finish(size_t events);
  EncodedBatch MakeFrame();
  // Appends the fields of the batch's events to `block_`.
  void AppendEvents();

  CompactDictionary dictionary_;
  uint32_t dictionary_id_ = 0;
  bool has_dictionary_id_ = false;
  // The bytes of all frames that have used the dictionary.
  uint64_t dictionary_distance_ = 0;
  // The entries that at least one frame has given, and at least two.
  CompactDictionary::Extent given_once_ = {};
  CompactDictionary::Extent given_twice_ = {};

  // The current batch. How many bits a kind needs is known only at its end, so
  // until then each of `events_` has kIndexBits for that.
  std::vector<uint64_t> events_ = std::vector<uint64_t>(kMaxEvents);
  size_t event_count_ = 0;
  uint64_t first_ns_ = 0;
  std::string seq_steps_;
  std::string stamps_;
  std::string adder_fields_;
  std::string causes_;
  CompactUsages usages_;
  std::string stop_fields_;

  std::vector<char> packed_events_ = std::vector<char>(8 * kMaxEvents);
  std::string block_;
  std::string frame_;
};

// Appends events to one batch. Make it a local variable: its methods are
// inline, so the compiler can then keep its state in registers.
class CompactEncoder::BatchBuilder {
 public:
  bool is_full() const {
    return count_ * kMaxEventBytes + encoder_->stamps_.size() +
               encoder_->adder_fields_.size() + encoder_->causes_.size() +
               encoder_->usages_.bytes().size() +
               encoder_->stop_fields_.size() + dictionary_->extent().bytes >=
           limit_;
  }

  // Two events may be added after is_full() has returned false.
  void Add(const SchedFields& fields);
  void Add(const TransportFields& fields);
  void Add(const StageFields& fields);
  void Add(const CallbackFields& fields);
  void Add(const SendFields& fields);
  void Add(const RunEndFields& fields);
  void Add(const StopFields& fields) { encoder_->ListStop(fields); }

  // Call it once. The result is valid until the next BeginBatch() or Restate().
  // It has no bytes if nothing was added. One with only stops has no events.
  EncodedBatch Finish() const { return encoder_->Finish(count_); }

 private:
  friend class CompactEncoder;

  static constexpr int kTransport = static_cast<int>(EventType::TRANS_EVENT);

  explicit BatchBuilder(CompactEncoder* encoder)
      : encoder_(encoder),
        dictionary_(&encoder->dictionary_),
        limit_(dictionary_->extent().bytes + kBatchBytes) {}

  // These complete `kind` with what they are given, and add the event.
  void AddMessage(Kind kind, const MessageFields& message, uint64_t stamp_ns);
  void AddEvent(Kind kind, uint64_t stamp_ns);

  CompactEncoder* encoder_;
  CompactDictionary* dictionary_;
  size_t limit_;
  size_t count_ = 0;
  uint64_t previous_ns_ = 0;
};

// The functions below run for every event, so they are always inlined.

__attribute__((always_inline)) inline void CompactEncoder::BatchBuilder::Add(
    const SchedFields& fields) {
  AddEvent({fields.type, fields.event, dictionary_->SubjectOf(fields.task),
            Kind::kHasProcessorAndState, fields.processor, fields.state},
           fields.stamp_ns);
}

__attribute__((always_inline)) inline void CompactEncoder::BatchBuilder::Add(
    const TransportFields& fields) {
  Kind kind = {fields.type, fields.stage, 0, 0, 0, 0};
  if (fields.has_adder) {
    kind.flags = Kind::kListsAdder;
    encoder_->ListAdder(fields.adder);
  }
  AddMessage(kind, {fields.channel, 0, fields.seq}, fields.stamp_ns);
}

__attribute__((always_inline)) inline void CompactEncoder::BatchBuilder::Add(
    const StageFields& fields) {
  AddMessage({kTransport, fields.stage, 0, 0, 0, 0}, fields.message,
             fields.stamp_ns);
}

__attribute__((always_inline)) inline void CompactEncoder::BatchBuilder::Add(
    const CallbackFields& fields) {
  const auto reader =
      static_cast<int32_t>(dictionary_->SubjectOf(fields.reader));
  Kind kind = {kTransport, fields.stage, 0, Kind::kHasReader, reader, 0};
  if (fields.usage != nullptr) {
    kind.flags |= Kind::kListsUsage;
    encoder_->usages_.Add(*fields.usage, /*period_ns=*/0, /*handover=*/nullptr);
  }
  AddMessage(kind, fields.message, fields.stamp_ns);
}

__attribute__((always_inline)) inline void CompactEncoder::BatchBuilder::Add(
    const SendFields& fields) {
  constexpr int kStage = static_cast<int>(TransPerf::TRANSMIT_BEGIN);
  Kind kind = {kTransport, kStage, 0, Kind::kListsCauses, 0, 0};
  if (fields.omits_causes) {
    kind.flags |= Kind::kOmitsCauses;
  }
  if (fields.task.text.size != 0) {
    kind.flags |= Kind::kHasTask;
    kind.detail = static_cast<int32_t>(dictionary_->SubjectOf(fields.task));
  }
  if (fields.usage != nullptr) {
    kind.flags |= Kind::kListsUsage;
    encoder_->usages_.Add(*fields.usage, /*period_ns=*/0, fields.handover);
  }
  // The causes step their seqs first, as one may be of the send's own subject.
  encoder_->ListCauses(fields);
  AddMessage(kind, fields.message, fields.stamp_ns);
}

__attribute__((always_inline)) inline void CompactEncoder::BatchBuilder::Add(
    const RunEndFields& fields) {
  const SchedFields& swap = fields.swap;
  encoder_->usages_.Add(fields.usage, fields.period_ns, /*handover=*/nullptr);
  AddEvent({swap.type, swap.event, dictionary_->SubjectOf(swap.task),
            Kind::kHasProcessorAndState | Kind::kListsUsage, swap.processor,
            swap.state},
           swap.stamp_ns);
}

__attribute__((always_inline)) inline void
CompactEncoder::BatchBuilder::AddMessage(Kind kind,
                                         const MessageFields& message,
                                         uint64_t stamp_ns) {
  kind.subject = dictionary_->SubjectOf(message.channel, message.writer_id);
  CompactDictionary::Sequence* const sequence =
      dictionary_->SequenceOf(kind.subject);
  const uint64_t step = message.seq - sequence->seq;
  sequence->seq = message.seq;
  if (step > 1 && encoder_->ListSeqStep(static_cast<int64_t>(step), sequence)) {
    kind.flags |= Kind::kListsSeqStep;
  } else {
    kind.number = static_cast<int32_t>(step);
  }
  AddEvent(kind, stamp_ns);
}

__attribute__((always_inline)) inline void
CompactEncoder::BatchBuilder::AddEvent(Kind kind, uint64_t stamp_ns) {
  if (count_ == 0) {
    encoder_->first_ns_ = previous_ns_ = stamp_ns;
  }
  uint64_t delta = ZigZag(static_cast<int64_t>(stamp_ns - previous_ns_));
  previous_ns_ = stamp_ns;
  if (__builtin_expect(delta >> kDeltaBits != 0, 0)) {
    kind.flags |= Kind::kListsStamp;
    encoder_->ListStamp(stamp_ns);
    delta = 0;
  }
  encoder_->events_[count_++] =
      delta << CompactDictionary::kIndexBits | dictionary_->KindOf(kind);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_COMPACT_ENCODER_H_
