#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_LINE_PARSER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_LINE_PARSER_H_

// Parses the lines of a .data file for TextDecoder and for `convert`. It loads
// whole words, so a line must lie in a Block. It uses std::string_view because
// some builds of Abseil check every access to theirs.

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

enum class LineType {
  kEvent,
  kStamp,    // An opening or a closing stamp.
  kUnknown,  // Shaped like an event, but of a kind or an id that we don't know.
  kBlank,
  kBad,
};

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

// Reads the fields of one line from left to right. Each call returns whether
// the line had what was asked for.
class FieldCursor {
 public:
  explicit FieldCursor(std::string_view line)
      : next_(line.data()), end_(line.data() + line.size()) {}

  bool AtEnd() const { return next_ == end_; }
  std::string_view Rest() const { return {next_, Left()}; }

  bool Tab() { return Skip('\t'); }

  bool Literal(std::string_view text) {
    if (Left() < text.size() ||
        std::memcmp(next_, text.data(), text.size()) != 0) {
      return false;
    }
    next_ += text.size();
    return true;
  }

  // Reads up to the next tab, and skips that.
  bool Text(std::string_view* text) {
    const auto* tab =
        static_cast<const char*>(std::memchr(next_, '\t', Left()));
    if (tab == nullptr) {
      return false;
    }
    *text = {next_, static_cast<size_t>(tab - next_)};
    next_ = tab + 1;
    return true;
  }

  // Reads eight digits at a time, since most of a trace's bytes are digits.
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

  // Does what Unsigned() does, but quicker for a single digit before a tab.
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
    if (!Small(&size) || size > uint64_t{std::numeric_limits<int32_t>::max()}) {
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

  // Every stamp since 2001 has 19 digits, which cannot overflow. This takes the
  // steps of Value() for the first sixteen at once.
  bool NineteenDigits([[maybe_unused]] uint64_t* number) {
#ifdef __SSE2__
    if (Left() < 19 || CountDigits(LoadDigits(16)) != 3) {
      return false;
    }
    const __m128i ones =
        _mm_sub_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(next_)),
                     _mm_set1_epi8('0'));
    // As in CountDigits(), this sets the top bit of each byte above 9.
    if (_mm_movemask_epi8(_mm_adds_epu8(ones, _mm_set1_epi8(0x76))) != 0) {
      return false;
    }
    const __m128i twos =
        _mm_srli_epi16(_mm_mullo_epi16(ones, _mm_set1_epi16(10 << 8 | 1)), 8);
    const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
    const uint64_t eights = _mm_cvtsi128_si64(_mm_madd_epi16(
        _mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000)));
    *number = (eights & 0xffffffff) * 100'000'000'000 + (eights >> 32) * 1000 +
              Value(LoadDigits(16), 3);
    next_ += 19;
    return true;
#else
    return false;
#endif
  }

  // Returns the next eight bytes, with '0' to '9' turned into 0 to 9.
  uint64_t LoadDigits(int skip = 0) const {
    uint64_t word;
    std::memcpy(&word, next_ + skip, sizeof(word));
    return word ^ (kEachByte * '0');
  }

  // Adding 0x76 sets the top bit of a byte above 9. A carry can spoil only the
  // bytes after such a one.
  static int CountDigits(uint64_t word) {
    const uint64_t others =
        (word | (word + kEachByte * 0x76)) & (kEachByte * 0x80);
    return others == 0 ? 8 : __builtin_ctzll(others) / 8;
  }

  // Converts the first 1 to 8 digits. Each step joins neighbouring groups.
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
  int32_t processor = 0;
  int32_t state = 0;
  const bool parsed = fields->Signed(&processor) && fields->Tab() &&
                      fields->Signed(&state) && fields->Tab() &&
                      fields->Stamp(&event->stamp_ns);
  event->scheduling = {processor, static_cast<TaskState>(state)};
  return parsed;
}

// Parses the fields after a scheduler event's name.
inline LineType ParseSchedulerFields(uint64_t id, FieldCursor* fields,
                                     Event* event) {
  if (!ParseScheduling(fields, event) ||
      fields->Rest().find_first_not_of('\t') != std::string_view::npos) {
    return LineType::kBad;
  }
  event->type = EventType::SCHED_EVENT;
  event->id = static_cast<uint8_t>(id);
  return IsSchedulerStep(id) ? LineType::kEvent : LineType::kUnknown;
}

// Apollo 5.0 has no adder, and numbers its three stages from 1.
inline constexpr TransPerf kApollo5Stages[] = {
    TransPerf::TRANSMIT_BEGIN, TransPerf::DISPATCH, TransPerf::NOTIFY};

// Parses the fields after a transport event's name.
inline LineType ParseTransportFields(uint64_t id, FieldCursor* fields,
                                     Event* event, std::string_view* adder) {
  uint64_t seq = 0;
  if (!(fields->Unsigned(&seq) && fields->Tab() &&
        fields->Stamp(&event->stamp_ns))) {
    return LineType::kBad;
  }
  event->seq = seq;
  event->type = EventType::TRANS_EVENT;
  if (fields->AtEnd()) {
    if (id < 1 || id > 3) {
      return LineType::kUnknown;
    }
    event->id = static_cast<uint8_t>(kApollo5Stages[id - 1]);
    return LineType::kEvent;
  }
  if (!fields->Tab()) {
    return LineType::kBad;
  }
  // A seventh field means that a cut line ran into the next, and its stamp may
  // be half a number.
  *adder = fields->Rest();
  if (!adder->empty() && fields->Text(adder) &&
      fields->Rest().find_first_not_of('\t') != std::string_view::npos) {
    return LineType::kBad;
  }
  event->id = static_cast<uint8_t>(id);
  return id < kStageCount ? LineType::kEvent : LineType::kUnknown;
}

// Parses a line without its newline. An event fills in `name`, `adder` if it
// has one, and all of `event` but its source; a stamp, only the event's stamp.
inline LineType ParseLine(std::string_view line, Event* event,
                          std::string_view* name, std::string_view* adder) {
  while (!line.empty() && (line.back() == '\r' || line.back() == ' ')) {
    line.remove_suffix(1);
  }
  FieldCursor fields(line);
  uint64_t first = 0;
  uint64_t id = 0;
  if (!fields.Small(&first)) {
    return line.find_first_not_of(" \t") == std::string_view::npos
               ? LineType::kBlank
               : LineType::kBad;
  }
  if (!(fields.Tab() && fields.Small(&id))) {
    event->stamp_ns = static_cast<int64_t>(first);
    const bool alone =
        fields.Rest().find_first_not_of('\t') == std::string_view::npos;
    return alone && first <= kMaxStampNs ? LineType::kStamp : LineType::kBad;
  }
  if (!(fields.Tab() && fields.Text(name))) {
    return LineType::kBad;
  }
  if (first >= 10) {
    return LineType::kBad;
  }
  switch (static_cast<EventType>(first)) {
    case EventType::SCHED_EVENT:
      return ParseSchedulerFields(id, &fields, event);
    case EventType::TRANS_EVENT:
      return ParseTransportFields(id, &fields, event, adder);
    default:
      return LineType::kUnknown;
  }
}

// Finds the first tab or newline in the 64 bytes at `bytes`, or returns 63.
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

// A quicker ParseLine() for the usual event, whose name and adder are under 64
// bytes each. Returns the length of the first of `lines`, with its newline, or
// 0 if that line is of any other kind. It leaves `adder` alone if that is "-".
inline size_t ParseUsualLine(std::string_view lines, Event* event,
                             std::string_view* name, std::string_view* adder) {
  if (lines.size() < 3 * 64 || lines[1] != '\t') {
    return 0;
  }
  size_t head = 4;  // The type and the id, each with its tab.
  event->id = lines[2] - '0';
  if (lines[3] != '\t' || event->id > 9) {
    if (lines.compare(2, 3, "10\t") != 0) {
      return 0;
    }
    event->id = 10;
    ++head;
  }
  *name = {&lines[head], FindSeparator(&lines[head])};
  FieldCursor fields(lines.substr(head + name->size()));
  const auto type = static_cast<EventType>(lines[0] - '0');
  if (type == EventType::SCHED_EVENT) {
    event->type = EventType::SCHED_EVENT;
    return IsSchedulerStep(event->id) && fields.Tab() &&
                   ParseScheduling(&fields, event) && fields.Literal("\n")
               ? lines.size() - fields.Rest().size()
               : 0;
  }
  static_assert(kStageCount > 10);
  event->type = EventType::TRANS_EVENT;
  if (type != EventType::TRANS_EVENT ||
      !(fields.Tab() && fields.Unsigned(&event->seq) && fields.Tab() &&
        fields.Stamp(&event->stamp_ns) && fields.Tab())) {
    return 0;
  }
  if (!fields.Literal("-\n")) {
    const std::string_view rest = fields.Rest();
    const size_t size = rest.size() >= 64 ? FindSeparator(rest.data()) : 0;
    // ParseLine() drops spaces and carriage returns at the end.
    if (size == 0 || rest[size] != '\n' || rest[size - 1] == '\r' ||
        rest[size - 1] == ' ') {
      return 0;
    }
    *adder = rest.substr(0, size);
    return lines.size() - rest.size() + size + 1;
  }
  return lines.size() - fields.Rest().size();
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_LINE_PARSER_H_
