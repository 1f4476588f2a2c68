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
    std::string_view name;
    const LineType type = ParseLine({text.data(), end}, &event, &name);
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
        "not a trace; give the cyber_perf_*.data files, as Cyber RT wrote "
        "them, or their directory");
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

TextDecoder::TextDecoder(const TraceFile& file, uint64_t offset, int process,
                         SourceTable* sources, FileTally* tally)
    : file_(file),
      process_(process),
      sources_(*sources),
      tally_(*tally),
      shifts_(file),
      written_offset_(offset),
      at_start_(offset == 0),
      past_opening_stamp_(offset > 0),
      within_line_(offset > 0) {}

absl::StatusOr<size_t> TextDecoder::Decode(absl::string_view block,
                                           std::vector<Event>* events) {
  const size_t used = block.rfind('\n') + 1;
  has_partial_line_ =
      block.find_first_not_of(" \r", used) != absl::string_view::npos;
  if (used == 0) {
    if (block.size() < kMaxLineBytes) {
      return 0;
    }
    // A power cut leaves runs of zeros where data never reached the disk.
    if (block.back() != '\0') {
      ++line_;
      return AtThisLine(Error("the line is longer than the limit of ",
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
    if (line_ > 0) {
      CountBadLine(++line_);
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
    std::string_view name;
    LineType type = LineType::kEvent;
    size_t length = ParseUsualLine(lines, &event, &name);
    if (length == 0) {
      length = lines.find('\n') + 1;
      type = ParseLine(lines.substr(0, length - 1), &event, &name);
    }
    const std::string_view line(lines.data(), length - 1);
    lines.remove_prefix(length);
    ++line_;
    if (type != LineType::kEvent) {
      events->pop_back();
    }
    if (type == LineType::kBlank) {
      continue;
    }
    if (closing_line_ != 0) {
      CountBadLine(std::exchange(closing_line_, 0));
    }

    if (type == LineType::kEvent) {
      event.source = sources_.Find(event.type, process_, name);
      if (event.source == SourceTable::kNone) {
        const absl::StatusOr<uint32_t> added =
            sources_.Add(event.type, process_, name);
        if (!added.ok()) {
          return AtThisLine(added.status());
        }
        event.source = *added;
      }
      event.stamp_ns = Shifted(event.stamp_ns, shifts_.At(written_offset_));
      CountEvent(event);
      if (event.source == SourceTable::kNone) {
        ++(event.type == EventType::TRANS_EVENT ? tally_.excess_channel_events
                                                : tally_.excess_task_events);
        events->pop_back();
      }
    } else if (type == LineType::kStamp) {
      closing_line_ = std::exchange(past_opening_stamp_, true) ? line_ : 0;
    } else if (type == LineType::kUnknown) {
      ++tally_.events;
      ++tally_.unknown_events;
    } else {
      CountBadLine(line_);
    }
    written_offset_ += line.size() + (line.back() == '\r' ? 0 : 1);
  }
  return absl::OkStatus();
}

inline void TextDecoder::CountEvent(const Event& event) {
  ++tally_.events;
  past_opening_stamp_ = true;
  if (!IsBackDated(event)) {
    if (previous_ns_ - event.stamp_ns > tally_.step_back_ns) {
      tally_.step_back_ns = previous_ns_ - event.stamp_ns;
      tally_.step_back_line = line_;
    }
    previous_ns_ = event.stamp_ns;
    if (follows_bad_line_) {
      follows_bad_line_ = false;
      tally_.damage.back().Cover({event.stamp_ns, event.stamp_ns});
    }
  }
}

void TextDecoder::CountBadLine(int64_t line) {
  ++tally_.events;
  if (tally_.bad_lines++ == 0) {
    tally_.first_bad_line = line;
  }
  if (!std::exchange(follows_bad_line_, true) &&
      tally_.damage.size() < FileTally::kMaxDamageSpans) {
    const int64_t since_ns =
        previous_ns_ > 0 ? previous_ns_ : SpanOnTimeline(file_).begin_ns;
    tally_.damage.push_back({since_ns, since_ns});
  }
}

__attribute__((noinline)) absl::Status TextDecoder::AtThisLine(
    const absl::Status& error) const {
  return Error(Printable(file_.path), ":", line_, ": ", error.message());
}

void TextDecoder::Finish() {
  tally_.truncated = has_partial_line_ || within_line_;
  tally_.closed = closing_line_ != 0;
  tally_.read_until_ns = previous_ns_;
}

}  // namespace apollo::cyber::perf
