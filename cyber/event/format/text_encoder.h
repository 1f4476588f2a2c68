#ifndef CYBER_EVENT_FORMAT_TEXT_ENCODER_H_
#define CYBER_EVENT_FORMAT_TEXT_ENCODER_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "cyber/event/format/decimal.h"
#include "cyber/event/format/encoding.h"
#include "cyber/event/format/event.h"
#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

// Encodes Cyber RT's text format, which docs/trace_format.md describes. No
// other code in the recorder knows about lines or columns. A file consists of
// Opening(), any number of batches, and Closing().
//
//   TextEncoder::BatchBuilder builder = encoder.BeginBatch();
//   while (!builder.is_full() && ...) {
//     builder.Add(fields);
//   }
//   const EncodedBatch batch = builder.Finish();
//
// The static functions are thread-safe; an object is not.
class TextEncoder {
 public:
  class BatchBuilder;

  static constexpr const char* kFileExtension = ".data";

  // Closing() is never longer than this: 20 digits and a newline.
  static constexpr size_t kMaxClosingBytes = 21;

  // These return the first and the last bytes of a file.
  static std::string Opening(uint64_t wall_ns);
  static std::string Closing(uint64_t wall_ns);

  // Given the bytes that a short write left in a file, returns how many of them
  // can stay without leaving part of an event behind.
  static size_t IntactPrefixSize(Text written);

  // Counts the events in a batch, or in what follows its intact prefix.
  static uint64_t CountEvents(Text bytes);

  // These return the line of one event, without its newline.
  static std::string ToLine(const SchedFields& fields);
  static std::string ToLine(const TransportFields& fields);

  // Starts a batch in the encoder's buffer, overwriting the previous batch.
  BatchBuilder BeginBatch();

 private:
  // Writes lines without their newline. Each method writes at `out` and returns
  // the end of its output. It may overwrite bytes beyond that end, but never
  // more than kMaxLineBytes in all.
  class LineWriter {
   public:
    char* Put(const SchedFields& fields, char* out);
    char* Put(const TransportFields& fields, char* out);
    char* Put(const StageFields& fields, char* out);
    char* Put(const CallbackFields& fields, char* out);
    char* Put(const SendFields& fields, char* out);
    char* Put(const RunEndFields& fields, char* out) {
      return Put(fields.swap, out);
    }

   private:
    // Writes a transport line up to its adder.
    char* PutBeforeAdder(int type, int stage, const EventName& channel,
                         uint64_t seq, uint64_t stamp_ns, char* out);
    char* PutStamp(uint64_t stamp_ns, char* out);

    // All stamps within 100 ms differ only in their last eight digits, so the
    // digits before those are cached.
    uint64_t high_ = 0;
    ptrdiff_t high_size_ = 0;
    char high_text_[16] = {};
  };

  // A line has up to two texts, in which escaping can turn each byte into four.
  // The rest is room for the numbers, the tabs and the overwritten bytes.
  static constexpr size_t kMaxLineBytes = 2 * 4 * kMaxTextBytes + 128;

  // A batch is large enough to amortise its system call, and small enough to
  // stay in the processor's cache.
  static constexpr size_t kBatchBytes = 128 * 1024;

  // Writes the three columns that both kinds of line begin with.
  static char* PutHead(int type, int event, const EventName& name, char* out);

  static char* PutName(const EventName& name, char* out);

  LineWriter lines_;
  std::vector<char> buffer_ =
      std::vector<char>(kBatchBytes + 2 * kMaxLineBytes);
};

// Appends events to one batch. Make it a local variable: its methods are
// inline, so the compiler can then keep its state in registers.
class TextEncoder::BatchBuilder {
 public:
  bool is_full() const { return end_ >= begin_ + kBatchBytes; }

  // Takes any of the fields in encoding.h. Two events may be added after
  // is_full() has returned false.
  template <typename Fields>
  __attribute__((always_inline)) void Add(const Fields& fields) {
    end_ = lines_->Put(fields, end_);
    *end_++ = '\n';
    ++events_;
  }

  // Text has no place for a stop.
  void Add(const StopFields&) {}

  // The result is valid until the next BeginBatch().
  EncodedBatch Finish() const {
    return {{begin_, static_cast<size_t>(end_ - begin_)}, events_};
  }

 private:
  friend class TextEncoder;

  BatchBuilder(LineWriter* lines, char* buffer)
      : lines_(lines), begin_(buffer), end_(buffer) {}

  LineWriter* lines_;
  char* begin_;
  char* end_;
  uint64_t events_ = 0;
};

inline TextEncoder::BatchBuilder TextEncoder::BeginBatch() {
  return BatchBuilder(&lines_, buffer_.data());
}

// The functions below run for every event, so they are always inlined.

__attribute__((always_inline)) inline char* TextEncoder::PutHead(
    int type, int event, const EventName& name, char* out) {
  out = PutSigned(type, out);
  *out++ = '\t';
  out = PutSigned(event, out);
  *out++ = '\t';
  return PutName(name, out);
}

__attribute__((always_inline)) inline char* TextEncoder::PutName(
    const EventName& name, char* out) {
  if (!name.is_interned) {
    return PutEscaped(name.text, out);
  }
  // Copying fixed-size blocks is several times faster than a short memcpy of
  // variable size, which compiles to `rep movs`.
  size_t copied = 0;
  do {
    std::memcpy(out + copied, name.text.data + copied, kNameBlockBytes);
    copied += kNameBlockBytes;
  } while (copied < name.text.size);
  return out + name.text.size;
}

__attribute__((always_inline)) inline char* TextEncoder::LineWriter::Put(
    const SchedFields& fields, char* out) {
  out = PutHead(fields.type, fields.event, fields.task, out);
  *out++ = '\t';
  out = PutSigned(fields.processor, out);
  *out++ = '\t';
  out = PutSigned(fields.state, out);
  *out++ = '\t';
  return PutStamp(fields.stamp_ns, out);
}

__attribute__((always_inline)) inline char* TextEncoder::LineWriter::Put(
    const TransportFields& fields, char* out) {
  out = PutBeforeAdder(fields.type, fields.stage, fields.channel, fields.seq,
                       fields.stamp_ns, out);
  if (fields.has_adder) {
    return PutEscaped(fields.adder, out);
  }
  *out++ = '-';
  return out;
}

__attribute__((always_inline)) inline char* TextEncoder::LineWriter::Put(
    const StageFields& fields, char* out) {
  out = PutBeforeAdder(static_cast<int>(EventType::TRANS_EVENT), fields.stage,
                       fields.message.channel, fields.message.seq,
                       fields.stamp_ns, out);
  *out++ = '-';
  return out;
}

__attribute__((always_inline)) inline char* TextEncoder::LineWriter::Put(
    const CallbackFields& fields, char* out) {
  out = PutBeforeAdder(static_cast<int>(EventType::TRANS_EVENT), fields.stage,
                       fields.message.channel, fields.message.seq,
                       fields.stamp_ns, out);
  if (fields.stage == static_cast<int>(TransPerf::TRANS_END)) {
    constexpr size_t kPrefixSize = sizeof(kCallbackEndPrefix) - 1;
    std::memcpy(out, kCallbackEndPrefix, kPrefixSize);
    out += kPrefixSize;
  }
  return PutName(fields.reader, out);
}

__attribute__((always_inline)) inline char* TextEncoder::LineWriter::Put(
    const SendFields& fields, char* out) {
  return Put(StageFields{static_cast<int>(TransPerf::TRANSMIT_BEGIN),
                         fields.message, fields.stamp_ns},
             out);
}

__attribute__((always_inline)) inline char*
TextEncoder::LineWriter::PutBeforeAdder(int type, int stage,
                                        const EventName& channel, uint64_t seq,
                                        uint64_t stamp_ns, char* out) {
  out = PutHead(type, stage, channel, out);
  *out++ = '\t';
  out = PutUnsigned(seq, out);
  *out++ = '\t';
  out = PutStamp(stamp_ns, out);
  *out++ = '\t';
  return out;
}

__attribute__((always_inline)) inline char* TextEncoder::LineWriter::PutStamp(
    uint64_t stamp_ns, char* out) {
  const uint64_t high = stamp_ns / kEightDigitLimit;
  if (high == 0) {
    return PutUnsigned(stamp_ns, out);
  }
  if (high != high_) {
    high_ = high;
    high_size_ = PutUnsigned(high, high_text_) - high_text_;
  }
  std::memcpy(out, high_text_, sizeof(high_text_));
  return PutDigits(EightDigits(stamp_ns % kEightDigitLimit), 8,
                   out + high_size_);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_TEXT_ENCODER_H_
