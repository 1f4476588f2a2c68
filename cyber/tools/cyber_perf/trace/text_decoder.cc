#include "cyber/tools/cyber_perf/trace/text_decoder.h"

#include <utility>

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/line_parser.h"

#include "absl/strings/numbers.h"

namespace apollo::cyber::perf {

namespace {

// Calls `visit(type, stamp_ns)` for each whole line while it returns true.
template <typename Visit>
void ForEachLine(absl::string_view text, Visit visit) {
  for (size_t end; (end = text.find('\n')) != absl::string_view::npos;
       text.remove_prefix(end + 1)) {
    Event event = {};
    std::string_view name, adder;
    const LineType type = ParseLine({text.data(), end}, &event, &name, &adder);
    if (type != LineType::kBlank && !visit(type, event.stamp_ns)) {
      return;
    }
  }
}

}  // namespace

absl::Status TextDecoder::FindFirstStamps(absl::string_view head,
                                          TraceFile* file) {
  if (head.find_first_not_of(" \t\r\n") == absl::string_view::npos) {
    return Error(
        "empty; its process ended before it wrote anything, so record again");
  }
  bool first_line = true;
  ForEachLine(head, [&](LineType type, int64_t stamp_ns) {
    if (type == LineType::kEvent || (type == LineType::kStamp && first_line)) {
      file->opening_ns = file->has_stamps ? file->opening_ns : stamp_ns;
      file->first_event_ns = file->last_ns = stamp_ns;
      file->has_stamps = true;
    }
    first_line = false;
    return type != LineType::kEvent;
  });
  const bool ends_within_opening_stamp =
      head.size() <= 20 &&
      head.find_first_not_of("0123456789\r") == absl::string_view::npos;
  if (!file->has_stamps && !ends_within_opening_stamp) {
    return Error(
        "not a trace; give the cyber_perf_*.data or .trace files, as they "
        "were recorded, or their directory");
  }
  return absl::OkStatus();
}

void TextDecoder::FindLastStamp(absl::string_view tail, TraceFile* file) {
  // The first line is either cut, or FindFirstStamps() has seen it.
  ForEachLine(
      tail.substr(tail.find('\n') + 1), [&](LineType type, int64_t stamp_ns) {
        if (type == LineType::kEvent) {
          file->last_ns = stamp_ns;
        }
        file->closing_ns =
            type == LineType::kStamp ? std::optional(stamp_ns) : std::nullopt;
        return true;
      });
  // A closing stamp that has all its digits has lost only its newline.
  constexpr size_t kStampDigits = 19;
  const size_t line_begin = tail.rfind('\n') + 1;
  if (int64_t stamp_ns = 0;
      line_begin > 0 && tail.size() - line_begin == kStampDigits &&
      absl::SimpleAtoi(tail.substr(line_begin), &stamp_ns) && stamp_ns > 0 &&
      stamp_ns <= kMaxStampNs) {
    file->closing_ns = stamp_ns;
  }
}

std::vector<int64_t> TextDecoder::FindStamps(absl::string_view bytes) {
  std::vector<int64_t> stamps_ns;
  ForEachLine(bytes.substr(bytes.find('\n') + 1),
              [&](LineType type, int64_t stamp_ns) {
                if (type == LineType::kEvent) {
                  stamps_ns.push_back(stamp_ns);
                }
                return true;
              });
  return stamps_ns;
}

absl::StatusOr<size_t> TextDecoder::Decode(const Block& input,
                                           std::vector<Event>* events) {
  const absl::string_view block = input.bytes();
  const size_t used = block.rfind('\n') + 1;
  has_partial_line_ =
      block.find_first_not_of(" \r", used) != absl::string_view::npos;
  if (used == 0) {
    if (block.size() < kMaxLineBytes) {
      return 0;
    }
    // A power cut leaves runs of zeros where data never reached the disk.
    if (block.back() != '\0') {
      return ledger_.AtNextLine(Error("the line is longer than the limit of ",
                                      Counted(kMaxLineBytes, "byte")));
    }
    written_offset_ += block.size();
    at_start_ = false;
    within_line_ = true;
    return block.size();
  }

  absl::string_view lines = block.substr(0, used);
  if (std::exchange(at_start_, false)) {
    lines = WithoutByteOrderMark(lines);
  } else if (std::exchange(within_line_, false)) {
    const size_t rest = lines.find('\n') + 1;
    lines.remove_prefix(rest);
    written_offset_ += rest;
    // Unless decoding began here, this is the end of a damaged line.
    if (ledger_.line() > 0) {
      ledger_.CountBadLine();
    }
  }
  CYBER_PERF_RETURN_IF_ERROR(DecodeLines({lines.data(), lines.size()}, events));
  return used;
}

__attribute__((flatten)) absl::Status TextDecoder::DecodeLines(
    std::string_view lines, std::vector<Event>* events) {
  while (!lines.empty()) {
    // The event is parsed in place, because copying fields that were just
    // stored would stall the CPU.
    Event& event = events->emplace_back();
    std::string_view name, adder;
    size_t length = ParseUsualLine(lines, &event, &name, &adder);
    if (length > 0) {
      event.source = ledger_.FindSource(event.type, name);
    }
    if (length > 0 && event.source != SourceTable::kNone) {
      if (!adder.empty()) {
        AddReader(adder, &event);
      }
      event.stamp_ns = OnTimeline(event.stamp_ns);
      ledger_.CountEvent(event);
      written_offset_ += length;
    } else {
      length = lines.find('\n') + 1;
      CYBER_PERF_RETURN_IF_ERROR(
          DecodeAnyLine(lines.substr(0, length - 1), events));
    }
    lines.remove_prefix(length);
  }
  return absl::OkStatus();
}

__attribute__((noinline, flatten)) absl::Status TextDecoder::DecodeAnyLine(
    std::string_view line, std::vector<Event>* events) {
  Event& event = events->back();
  std::string_view name, adder;
  const LineType type = ParseLine(line, &event, &name, &adder);
  if (type == LineType::kEvent) {
    CYBER_PERF_RETURN_IF_ERROR(FindSource(name, adder, &event));
    event.stamp_ns = OnTimeline(event.stamp_ns);
  } else if (type == LineType::kStamp) {
    ledger_.CountStamp(OnTimeline(event.stamp_ns));
  } else if (type == LineType::kUnknown) {
    ledger_.CountUnknownEvent();
  } else if (type == LineType::kBad) {
    ledger_.CountBadLine();
  } else {
    ledger_.CountBlankLine();
  }
  if (type != LineType::kEvent || !ledger_.CountEvent(event)) {
    events->pop_back();
  }
  if (type != LineType::kBlank) {
    written_offset_ += line.size() + (line.back() == '\r' ? 0 : 1);
  }
  return absl::OkStatus();
}

inline absl::Status TextDecoder::FindSource(std::string_view name,
                                            std::string_view adder,
                                            Event* event) {
  event->source = ledger_.FindSource(event->type, name);
  if (event->source == SourceTable::kNone) {
    const absl::StatusOr<uint32_t> added =
        ledger_.FindOrAddSource(event->type, name);
    CYBER_PERF_RETURN_IF_ERROR(added.status());
    event->source = *added;
  }
  if (event->source != SourceTable::kNone) {
    AddReader(adder, event);
  }
  return absl::OkStatus();
}

inline void TextDecoder::AddReader(std::string_view adder, Event* event) {
  const std::string_view reader = ReaderIn(event->stage(), adder);
  if (!reader.empty()) {
    const uint32_t variant =
        ledger_.VariantOf(event->source, /*writer_id=*/0, reader);
    if (variant == SourceTable::kNone) {
      ledger_.CountMissingVariant();
    } else {
      event->source = variant;
    }
  }
}

}  // namespace apollo::cyber::perf
