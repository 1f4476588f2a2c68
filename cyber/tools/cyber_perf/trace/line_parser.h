#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_LINE_PARSER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_LINE_PARSER_H_

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

// The parser loads whole words, so this many bytes after a line must be
// readable. The first of them must not be a digit.
constexpr size_t kLinePadding = 8;

enum class LineType {
  kEvent,
  kStamp,    // An opening or a closing stamp.
  kUnknown,  // Shaped like an event, but of a kind or an id that we don't know.
  kBlank,
  kBad,
};

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

inline uint64_t LoadWord(const char* bytes) {
  uint64_t word;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

// Reads the fields of one line from left to right. Each call returns whether
// the line had what was asked for.
class FieldCursor {
 public:
  explicit FieldCursor(absl::string_view line)
      : next_(line.data()), end_(line.data() + line.size()) {}

  bool AtEnd() const { return next_ == end_; }
  absl::string_view Rest() const { return {next_, Left()}; }

  bool Tab() { return Skip('\t'); }

  bool Literal(absl::string_view text) {
    if (Left() < text.size() ||
        std::memcmp(next_, text.data(), text.size()) != 0) {
      return false;
    }
    next_ += text.size();
    return true;
  }

  // Reads up to the next tab, and skips that.
  bool Text(absl::string_view* text) {
    const auto* tab =
        static_cast<const char*>(std::memchr(next_, '\t', Left()));
    if (tab == nullptr) {
      return false;
    }
    *text = {next_, static_cast<size_t>(tab - next_)};
    next_ = tab + 1;
    return true;
  }

  // Eight digits at a time, since most of a trace's bytes are digits.
  bool Unsigned(uint64_t* number) {
    static constexpr uint64_t kScale[] = {
        1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    uint64_t word = LoadDigits();
    int digits = CountDigits(word);
    if (digits == 0) {
      return false;
    }
    *number = Value(word, digits);
    next_ += digits;
    while (digits == 8) {
      word = LoadDigits();
      digits = CountDigits(word);
      if (digits == 0) {
        break;
      }
      if (__builtin_mul_overflow(*number, kScale[digits], number) ||
          __builtin_add_overflow(*number, Value(word, digits), number)) {
        return false;
      }
      next_ += digits;
    }
    return true;
  }

  // The same, and quicker where the number is a single digit before a tab.
  bool Small(uint64_t* number) {
    const auto digit = static_cast<unsigned char>(next_[0] - '0');
    if (digit < 10 && next_[1] == '\t') {
      *number = digit;
      ++next_;
      return true;
    }
    return Unsigned(number);
  }

  bool Signed(int32_t* number) {
    const bool negative = Skip('-');
    uint64_t size = 0;
    if (!Small(&size) || size > std::numeric_limits<int32_t>::max()) {
      return false;
    }
    *number = static_cast<int32_t>(size) * (negative ? -1 : 1);
    return true;
  }

  bool Stamp(int64_t* stamp_ns) {
    uint64_t number = 0;
    if (!(NineteenDigits(&number) || Unsigned(&number)) ||
        number > kMaxStampNs) {
      return false;
    }
    *stamp_ns = static_cast<int64_t>(number);
    return true;
  }

 private:
  static constexpr uint64_t kEachByte = 0x0101010101010101;

  size_t Left() const { return end_ - next_; }

  bool Skip(char expected) {
    if (AtEnd() || *next_ != expected) {
      return false;
    }
    ++next_;
    return true;
  }

  // The length of every stamp since 2001. Its three words do not wait for one
  // another, and cannot overflow.
  bool NineteenDigits(uint64_t* number) {
    if (Left() < 19) {
      return false;
    }
    const uint64_t words[] = {LoadDigits(), LoadDigits(8), LoadDigits(16)};
    if ((NonDigits(words[0]) | NonDigits(words[1])) != 0 ||
        CountDigits(words[2]) != 3) {
      return false;
    }
    *number = Value(words[0], 8) * 100'000'000'000 + Value(words[1], 8) * 1000 +
              Value(words[2], 3);
    next_ += 19;
    return true;
  }

  // The next eight bytes, with '0' to '9' turned into 0 to 9.
  uint64_t LoadDigits(int skip = 0) const {
    return LoadWord(next_ + skip) ^ (kEachByte * '0');
  }

  // Adding 0x76 sets the top bit of a byte above 9. A carry can spoil only the
  // bytes after such a one.
  static uint64_t NonDigits(uint64_t word) {
    return (word | (word + kEachByte * 0x76)) & (kEachByte * 0x80);
  }

  static int CountDigits(uint64_t word) {
    const uint64_t others = NonDigits(word);
    return others == 0 ? 8 : __builtin_ctzll(others) / 8;
  }

  // Of the first 1 to 8 digits. Each step joins neighbouring groups of them.
  static uint64_t Value(uint64_t word, int digits) {
    word <<= 8 * (8 - digits);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return (word * 10000 + (word >> 32)) & 0xffffffff;
  }

  const char* next_;
  const char* const end_;
};

inline bool ParseScheduling(FieldCursor* fields, Event* event) {
  event->scheduling = {};
  return fields->Signed(&event->scheduling.processor) && fields->Tab() &&
         fields->Signed(&event->scheduling.state) && fields->Tab() &&
         fields->Stamp(&event->stamp_ns);
}

// The fields after a scheduler event's name.
inline LineType ParseSchedulerFields(uint64_t id, FieldCursor* fields,
                                     Event* event) {
  if (!ParseScheduling(fields, event) ||
      fields->Rest().find_first_not_of('\t') != absl::string_view::npos) {
    return LineType::kBad;
  }
  event->kind = EventKind::kScheduler;
  event->id = static_cast<uint8_t>(id);
  return id >= kSwapIn && id <= kRoutineCreate ? LineType::kEvent
                                               : LineType::kUnknown;
}

// The fields after a transport event's name.
inline LineType ParseTransportFields(uint64_t id, FieldCursor* fields,
                                     Event* event) {
  uint64_t seq = 0;
  if (!(fields->Unsigned(&seq) && fields->Tab() &&
        fields->Stamp(&event->stamp_ns))) {
    return LineType::kBad;
  }
  event->seq = seq;
  event->kind = EventKind::kTransport;
  if (fields->AtEnd()) {
    // Apollo 5.0 has no adder, and numbers its three stages from 1.
    constexpr TransportStage kToday[] = {kTransmitBegin, kDispatch, kNotify};
    if (id < 1 || id > 3) {
      return LineType::kUnknown;
    }
    event->id = kToday[id - 1];
    return LineType::kEvent;
  }
  if (!fields->Tab()) {
    return LineType::kBad;
  }
  // A seventh field means that a cut line ran into the next, and its stamp may
  // be half a number.
  absl::string_view adder;
  if (fields->Rest().size() > 1 && fields->Text(&adder) &&
      fields->Rest().find_first_not_of('\t') != absl::string_view::npos) {
    return LineType::kBad;
  }
  event->id = static_cast<uint8_t>(id);
  return id < kStageCount ? LineType::kEvent : LineType::kUnknown;
}

// Parses a line without its newline. An event fills in `name` and all of
// `event` but its source; a stamp, only the event's stamp.
inline LineType ParseLine(absl::string_view line, Event* event,
                          absl::string_view* name) {
  while (!line.empty() && (line.back() == '\r' || line.back() == ' ')) {
    line.remove_suffix(1);
  }
  FieldCursor fields(line);
  uint64_t first = 0;
  uint64_t id = 0;
  if (!fields.Small(&first)) {
    return line.find_first_not_of(" \t") == absl::string_view::npos
               ? LineType::kBlank
               : LineType::kBad;
  }
  if (!(fields.Tab() && fields.Small(&id))) {
    event->stamp_ns = static_cast<int64_t>(first);
    const bool alone =
        fields.Rest().find_first_not_of('\t') == absl::string_view::npos;
    return alone && first <= kMaxStampNs ? LineType::kStamp : LineType::kBad;
  }
  if (!(fields.Tab() && fields.Text(name))) {
    return LineType::kBad;
  }
  switch (first) {
    case 0:
      return ParseSchedulerFields(id, &fields, event);
    case 1:
      return ParseTransportFields(id, &fields, event);
    default:
      return first < 10 ? LineType::kUnknown : LineType::kBad;
  }
}

// The position of the first tab or newline in the 64 bytes at `bytes`, or 63.
inline size_t FindSeparator(const char* bytes) {
#ifdef __SSE2__
  uint64_t found = uint64_t{1} << 63;
#pragma GCC unroll 4
  for (int at = 0; at < 64; at += 16) {
    const __m128i block =
        _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + at));
    found |= static_cast<uint64_t>(_mm_movemask_epi8(
                 _mm_or_si128(_mm_cmpeq_epi8(block, _mm_set1_epi8('\t')),
                              _mm_cmpeq_epi8(block, _mm_set1_epi8('\n')))))
             << at;
  }
  return __builtin_ctzll(found);
#else
  return std::find_if(bytes, bytes + 63,
                      [](char byte) { return byte == '\t' || byte == '\n'; }) -
         bytes;
#endif
}

// A shortcut to ParseLine for an event as today's recorders write it, with a
// name of under 64 bytes and no adder. It finds the newline as it goes. Returns
// the length of the first of `lines` with that, or 0 for any other line.
inline size_t ParseUsualLine(absl::string_view lines, Event* event,
                             absl::string_view* name) {
  constexpr size_t kHead = 4;  // The kind and the id, each with its tab.
  if (lines.size() < 2 * 64 || lines[1] != '\t' || lines[3] != '\t') {
    return 0;
  }
  event->id = lines[2] - '0';
  *name = {&lines[kHead], FindSeparator(&lines[kHead])};
  FieldCursor fields(lines.substr(kHead + name->size()));
  bool is_usual = false;
  if (lines[0] == '1') {
    event->kind = EventKind::kTransport;
    is_usual = event->id <= kCallback && fields.Tab() &&
               fields.Unsigned(&event->seq) && fields.Tab() &&
               fields.Stamp(&event->stamp_ns) && fields.Literal("\t-\n");
  } else if (lines[0] == '0') {
    event->kind = EventKind::kScheduler;
    is_usual = event->id >= kSwapIn && event->id <= kRoutineCreate &&
               fields.Tab() && ParseScheduling(&fields, event) &&
               fields.Literal("\n");
  }
  return is_usual ? lines.size() - fields.Rest().size() : 0;
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_LINE_PARSER_H_
