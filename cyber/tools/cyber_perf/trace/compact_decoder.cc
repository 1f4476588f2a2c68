#include "cyber/tools/cyber_perf/trace/compact_decoder.h"

#include <algorithm>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

using Piece = CompactReader::Piece;

bool IsKnown(const CompactReader::Kind& kind) {
  switch (static_cast<EventType>(kind.type)) {
    case EventType::SCHED_EVENT:
      return IsSchedulerStep(kind.id);
    case EventType::TRANS_EVENT:
      return kind.id >= 0 && kind.id < kStageCount;
    default:
      return false;
  }
}

// Appends the text that the reader's block stands for, but of its events only
// the first and the last stamp. Returns whether it has any.
bool AppendOutline(const CompactReader& reader, std::string* text) {
  const compact::Block& block = reader.block();
  if (block.opening().has_opened_ns()) {
    absl::StrAppend(text, block.opening().opened_ns(), "\n");
  }
  text->append(block.verbatim());
  const auto is_event = [](const CompactReader::Row& row) {
    return IsKnown(*row.kind) && row.stamp_ns <= kMaxStampNs;
  };
  const auto& rows = reader.rows();
  const auto first = absl::c_find_if(rows, is_event);
  if (first != rows.end()) {
    const auto last = std::find_if(rows.rbegin(), rows.rend(), is_event);
    for (const uint64_t stamp_ns : {first->stamp_ns, last->stamp_ns}) {
      absl::StrAppend(text, "1\t0\t\t0\t", stamp_ns, "\t-\n");
    }
  }
  if (block.has_closed_ns()) {
    absl::StrAppend(text, block.closed_ns(), "\n");
  }
  return first != rows.end();
}

absl::Status FindFirstStamps(const InputFile& input, TraceFile* file) {
  CompactReader reader;
  std::string head;
  bool has_block = false;
  const auto add = [&](const Piece& piece) {
    has_block |= !piece.is_damaged;
    return piece.is_damaged ||
           (!AppendOutline(reader, &head) && head.size() < kMaxLineBytes);
  };
  CYBER_PERF_RETURN_IF_ERROR(reader.ForEachPiece(input, add));
  if (has_block) {
    return TextDecoder::FindFirstStamps(
        WithoutByteOrderMark(Block(head).bytes()), file);
  }
  // A file that ends within its first frame is a trace without stamps.
  return reader.offset() == 0 ? absl::OkStatus()
                              : Error("damaged throughout; copy it again");
}

void FindLastStamp(const InputFile& input, TraceFile* file) {
  CompactReader reader(CompactReader::DictionaryOffset(input, input.size()));
  // TextDecoder takes the first line for cut.
  std::string tail = reader.offset() > 0 ? "\n" : "";
  const auto add = [&](const Piece& piece) {
    if (!piece.is_damaged) {
      AppendOutline(reader, &tail);
    } else if (tail.empty()) {
      tail = "\n";
    }
    if (tail.size() > kMaxLineBytes) {
      tail.erase(0, tail.size() - kTailBytes);
    }
    return true;
  };
  // If the end is unreadable, the reading of the whole file will report that.
  reader.ForEachPiece(input, add).IgnoreError();
  tail.erase(0, tail.size() - std::min(tail.size(), kTailBytes));
  TextDecoder::FindLastStamp(Block(tail).bytes(), file);
}

}  // namespace

// The ends are turned into text, since those of a converted file may be that.
absl::Status CompactDecoder::FindStamps(const InputFile& input,
                                        TraceFile* file) {
  CYBER_PERF_RETURN_IF_ERROR(FindFirstStamps(input, file));
  FindLastStamp(input, file);
  return absl::OkStatus();
}

absl::StatusOr<size_t> CompactDecoder::Decode(const Block& block,
                                              std::vector<Event>* events) {
  const std::string_view bytes = block.view();
  size_t used = 0;
  cut_bytes_ = 0;
  // A large block is given for one long frame, and others are likely to follow.
  while (used < bytes.size() / 4 || used < kCompactReadBytes) {
    reader_.set_wants_rows(reader_.offset() >= first_block_offset_);
    const Piece piece = reader_.Next(bytes.substr(used), block.reaches_end());
    if (piece.size == 0) {
      cut_bytes_ = bytes.size() - used;
      break;
    }
    used += piece.size;
    if (piece.offset >= first_block_offset_) {
      CYBER_PERF_RETURN_IF_ERROR(DecodePiece(piece, events));
    }
  }
  return used;
}

void CompactDecoder::Finish() {
  if (cut_bytes_ > 0) {
    ledger_.CountDamagedBytes(reader_.offset(), cut_bytes_);
  }
  if (text_decoder_) {
    text_decoder_->Finish();
  } else {
    ledger_.Finish(/*ends_within_line=*/false);
  }
}

absl::Status CompactDecoder::DecodePiece(const Piece& piece,
                                         std::vector<Event>* events) {
  if (piece.is_damaged) {
    ledger_.CountDamagedBytes(piece.offset, piece.size);
    // Half a line must not run into the half of another.
    text_.clear();
    text_decoder_.reset();
    return absl::OkStatus();
  }
  if (piece.follows_gap) {
    ledger_.CountDamagedBytes(piece.offset, 0);
  }
  const int64_t shift_ns = ledger_.ShiftAt(piece.offset);
  const compact::Block& block = reader_.block();
  if (block.opening().has_opened_ns()) {
    DecodeStamp(block.opening().opened_ns(), shift_ns);
  }
  if (block.has_verbatim()) {
    CYBER_PERF_RETURN_IF_ERROR(DecodeVerbatim(block.verbatim(), events));
  }
  CYBER_PERF_RETURN_IF_ERROR(DecodeRows(shift_ns, events));
  for (const compact::Stop& stop : block.stops()) {
    CYBER_PERF_RETURN_IF_ERROR(DecodeStop(stop, shift_ns, events));
  }
  if (block.has_closed_ns()) {
    DecodeStamp(block.closed_ns(), shift_ns);
  }
  return absl::OkStatus();
}

void CompactDecoder::DecodeStamp(uint64_t stamp_ns, int64_t shift_ns) {
  if (stamp_ns > kMaxStampNs) {
    ledger_.CountBadLine();
  } else {
    ledger_.CountStamp(
        ledger_.OnTimeline(static_cast<int64_t>(stamp_ns), shift_ns));
  }
}

// The text decoder counts only verbatim bytes. Its offset thus lags behind the
// file's, and never passes a clock step of its own accord.
absl::Status CompactDecoder::DecodeVerbatim(std::string_view text,
                                            std::vector<Event>* events) {
  if (!text_decoder_) {
    text_decoder_.emplace(0, &ledger_);
  }
  const bool was_empty = text_.empty();
  text_.append(text);
  if (!was_empty && text_.size() < kMaxLineBytes &&
      text.find('\n') == std::string_view::npos) {
    return absl::OkStatus();
  }
  for (absl::StatusOr<size_t> used = 1; *used > 0; text_.erase(0, *used)) {
    used = text_decoder_->Decode(
        Block(std::string_view(text_).substr(0, kMaxLineBytes)), events);
    CYBER_PERF_RETURN_IF_ERROR(used.status());
  }
  return absl::OkStatus();
}

absl::Status CompactDecoder::DecodeRows(int64_t shift_ns,
                                        std::vector<Event>* events) {
  for (const Row& row : reader_.rows()) {
    CompactReader::Kind& kind = *row.kind;
    if (row.stamp_ns > kMaxStampNs) {
      ledger_.CountBadLine();
      continue;
    }
    if (!kind.memo.is_set && !IsKnown(kind)) {
      ledger_.CountUnknownEvent();
      continue;
    }
    // A listed adder may name another reader each time.
    if (!kind.memo.is_set || kind.lists_adder) {
      CYBER_PERF_RETURN_IF_ERROR(FindSourceOf(row, &kind.memo));
    }
    if (kind.memo.lacks_variant) {
      ledger_.CountMissingVariant();
    }

    // The event is built in place, because copying fields that were just stored
    // would stall the CPU.
    Event& event = events->emplace_back();
    event.stamp_ns =
        ledger_.OnTimeline(static_cast<int64_t>(row.stamp_ns), shift_ns);
    event.source = kind.memo.source;
    event.type = static_cast<EventType>(kind.type);
    event.id = static_cast<uint8_t>(kind.id);
    if (event.type == EventType::TRANS_EVENT) {
      event.seq = row.seq;
    } else {
      event.scheduling = {kind.processor, static_cast<TaskState>(kind.state)};
    }
    if (!ledger_.CountEvent(event)) {
      events->pop_back();
    } else if (kind.lists_causes || kind.lists_usage) {
      const Event noted = event;
      events->pop_back();
      CYBER_PERF_RETURN_IF_ERROR(DecodeWithNotes(row, noted, events));
    }
  }
  return absl::OkStatus();
}

absl::Status CompactDecoder::DecodeWithNotes(const Row& row, Event event,
                                             std::vector<Event>* events) {
  const bool is_stage = event.type == EventType::TRANS_EVENT;
  if (is_stage && event.stage() == TransPerf::TRANSMIT_BEGIN &&
      row.kind->lists_causes) {
    CYBER_PERF_RETURN_IF_ERROR(DecodeWork(row, &event, events));
  } else if (row.kind->lists_usage &&
             (is_stage ? event.stage() == TransPerf::TRANS_END
                       : event.step() == SchedPerf::SWAP_OUT)) {
    event.role = Role::kMeasuredEnd;
  }
  if (row.kind->lists_usage && event.role != Role::kEvent) {
    reader_.UsageOf(row).AppendNotes(event, events);
  }
  events->push_back(event);
  return absl::OkStatus();
}

absl::Status CompactDecoder::DecodeStop(const compact::Stop& stop,
                                        int64_t shift_ns,
                                        std::vector<Event>* events) {
  if (stop.stamp_ns() > kMaxStampNs || stop.min_ns() == 0 ||
      stop.min_ns() > stop.stamp_ns()) {
    return absl::OkStatus();
  }
  if (!no_task_.is_set) {
    CYBER_PERF_RETURN_IF_ERROR(
        FindSource(EventType::SCHED_EVENT, {}, "", &no_task_));
  }
  if (no_task_.source == SourceTable::kNone) {
    return absl::OkStatus();
  }
  Event end = {};
  end.stamp_ns =
      ledger_.OnTimeline(static_cast<int64_t>(stop.stamp_ns()), shift_ns);
  end.length_ns = static_cast<int64_t>(stop.min_ns());
  end.source = no_task_.source;
  end.type = EventType::SCHED_EVENT;
  end.role = Role::kStop;
  AppendNote(Role::kStopBound, end, events).length_ns = static_cast<int64_t>(
      std::clamp(stop.max_ns(), stop.min_ns(), stop.stamp_ns()));
  events->push_back(end);
  return absl::OkStatus();
}

absl::Status CompactDecoder::DecodeWork(const Row& row, Event* send,
                                        std::vector<Event>* events) {
  const auto add_note = [&](Role role, EventType type, uint32_t source) {
    Event& note = AppendNote(role, *send, events);
    note.source = source;
    note.type = type;
    return &note;
  };
  const CompactReader::Kind& kind = *row.kind;
  const CompactReader::Work& work = reader_.WorkOf(row);
  if (kind.task || work.work_ns != 0) {
    Memo& task = kind.task ? reader_.subject(*kind.task).as_task : no_task_;
    if (!task.is_set) {
      CYBER_PERF_RETURN_IF_ERROR(FindSource(
          EventType::SCHED_EVENT,
          kind.task ? reader_.subject(*kind.task) : CompactReader::Subject(),
          "", &task));
    }
    if (task.source != SourceTable::kNone) {
      add_note(Role::kOrigin, EventType::SCHED_EVENT, task.source)->length_ns =
          static_cast<int64_t>(std::min<uint64_t>(work.work_ns, kMaxStampNs));
    }
  }

  bool has_all = !kind.omits_causes && work.cause_count <= event::kMaxCauses;
  for (const CompactReader::Cause& cause :
       reader_.CausesOf(work).subspan(0, event::kMaxCauses)) {
    CompactReader::Subject& subject = reader_.subject(cause.subject);
    Memo& channel = subject.as_channel;
    if (!channel.is_set) {
      CYBER_PERF_RETURN_IF_ERROR(
          FindSource(EventType::TRANS_EVENT, subject, "", &channel));
    }
    if (channel.lacks_variant) {
      ledger_.CountMissingVariant();
    }
    if (channel.source == SourceTable::kNone) {
      has_all = false;
    } else {
      add_note(Role::kCause, EventType::TRANS_EVENT, channel.source)->seq =
          cause.seq;
    }
  }
  send->role = has_all ? Role::kSendWithCauses : Role::kSendWithSomeCauses;
  return absl::OkStatus();
}

absl::Status CompactDecoder::FindSourceOf(const Row& row, Memo* memo) {
  const CompactReader::Kind& kind = *row.kind;
  const auto type = static_cast<EventType>(kind.type);
  std::string_view reader;
  if (type == EventType::TRANS_EVENT && (kind.lists_adder || kind.reader)) {
    reader = ReaderIn(static_cast<TransPerf>(kind.id),
                      reader_.AdderOf(row, &adder_));
  }
  return FindSource(type, reader_.subject(kind.subject), reader, memo);
}

absl::Status CompactDecoder::FindSource(EventType type,
                                        const CompactReader::Subject& subject,
                                        std::string_view reader, Memo* memo) {
  const absl::StatusOr<uint32_t> base =
      ledger_.FindOrAddSource(type, subject.name);
  CYBER_PERF_RETURN_IF_ERROR(base.status());
  *memo = {/*is_set=*/true, /*lacks_variant=*/false, *base};
  if (type == EventType::TRANS_EVENT && *base != SourceTable::kNone) {
    const uint32_t variant =
        ledger_.VariantOf(*base, subject.writer_id, reader);
    memo->lacks_variant = variant == SourceTable::kNone;
    memo->source = memo->lacks_variant ? *base : variant;
  }
  return absl::OkStatus();
}

}  // namespace apollo::cyber::perf
