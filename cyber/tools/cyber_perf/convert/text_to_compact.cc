#include "cyber/tools/cyber_perf/convert/text_to_compact.h"

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"

#include "cyber/event/format/compact_encoder.h"
#include "cyber/event/format/compact_frame.h"
#include "cyber/event/format/compact_trace.pb.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/convert/line_style.h"
#include "cyber/tools/cyber_perf/convert/written_offset.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/line_parser.h"

namespace apollo::cyber::perf {

namespace {

using event::CompactEncoder;

constexpr size_t kVerbatimBlockBytes = 32 << 10;
constexpr size_t kMaxRememberedAdders = 4096;

event::Text TextOf(std::string_view text) { return {text.data(), text.size()}; }

event::EventName NameOf(std::string_view text) {
  return {TextOf(text), /*is_interned=*/false};
}

// Returns whether the encoder would neither clip nor escape `text`.
bool StaysAsItIs(std::string_view text) {
  return text.size() <= event::kMaxTextBytes && event::IsPlain(TextOf(text));
}

// The first line tells how lines end, and the first stage how many columns
// stages have.
LineStyle StyleOf(absl::string_view head) {
  LineStyle style;
  const size_t end = head.find('\n');
  style.crlf = end != head.npos && end > 0 && head[end - 1] == '\r';
  for (const absl::string_view line : absl::StrSplit(head, '\n')) {
    if (line.substr(0, 2) == "1\t") {
      style.apollo5 = absl::c_count(line, '\t') == 4;
      break;
    }
  }
  return style;
}

class Converter {
 public:
  Converter(LineStyle style, StepOffsets* steps, NewFile* output)
      : style_(style), steps_(*steps), output_(*output) {}

  // Takes the first line. Returns whether the opening block stands for it.
  absl::StatusOr<bool> Open(std::string_view line) {
    compact::Block block;
    compact::Opening& opening = *block.mutable_opening();
    opening.set_version(event::kCompactVersion);
    if (style_.crlf) {
      opening.set_crlf(true);
    }
    if (style_.apollo5) {
      opening.set_apollo5(true);
    }
    for (const std::string& spelling : steps_.Spellings()) {
      opening.add_data_step_offsets(spelling);
    }
    steps_.Move(0, 0);
    if (const std::optional<uint64_t> stamp_ns = StampOf(line)) {
      opening.set_opened_ns(*stamp_ns);
      written_offset_.Pass(line);
    }
    if (block.ByteSizeLong() > event::kMaxFrameBytes / 2) {
      return Error("its .meta file has too many clock steps");
    }
    Write(block);
    return opening.has_opened_ns();
  }

  // Takes a line with its newline, or else a piece of a line.
  void Add(std::string_view line, bool is_last) {
    const bool is_whole = written_offset_.is_at_line() && line.back() == '\n';
    if (written_offset_.is_at_line() && steps_.IsDue(written_offset_.value())) {
      Flush();
      steps_.Move(written_offset_.value(), output_.size());
    }
    written_offset_.Pass(line);
    if (const auto columns = is_whole ? ColumnsOf(line) : std::nullopt) {
      AddEvent(*columns);
    } else if (const auto stamp_ns =
                   is_whole && is_last ? StampOf(line) : std::nullopt) {
      Flush();
      output_.Append(CompactEncoder::Closing(*stamp_ns));
    } else {
      AddVerbatim(line);
    }
  }

  void Finish() {
    Flush();
    steps_.Move(UINT64_MAX, output_.size());
  }

 private:
  // These two return nothing for a line that would not come back as it is.
  std::optional<uint64_t> StampOf(std::string_view line) {
    int64_t stamp_ns = 0;
    if (!FieldCursor(line).Stamp(&stamp_ns)) {
      return std::nullopt;
    }
    scratch_.clear();
    style_.AppendStamp(stamp_ns, &scratch_);
    return scratch_ == line ? std::optional(stamp_ns) : std::nullopt;
  }

  std::optional<Columns> ColumnsOf(std::string_view line) {
    Event event = {};
    Columns columns = {};
    columns.adder = "-";
    if (ParseLine(line.substr(0, line.size() - 1), &event, &columns.name,
                  &columns.adder) != LineType::kEvent ||
        !StaysAsItIs(columns.name) || !StaysAsItIs(columns.adder)) {
      return std::nullopt;
    }
    columns.type = static_cast<int>(event.type);
    columns.id = event.id;
    columns.stamp_ns = event.stamp_ns;
    if (event.type == EventType::SCHED_EVENT) {
      columns.processor = event.scheduling.processor;
      columns.state = static_cast<int>(event.scheduling.state);
    } else {
      columns.seq = event.seq;
    }
    scratch_.clear();
    style_.AppendEvent(columns, &scratch_);
    return scratch_ == line ? std::optional(columns) : std::nullopt;
  }

  void AddEvent(const Columns& columns) {
    if (!batch_ || batch_->is_full()) {
      Flush();
      batch_ = encoder_.BeginBatch();
    }
    const event::EventName name = NameOf(columns.name);
    if (columns.type == static_cast<int>(EventType::SCHED_EVENT)) {
      batch_->Add(event::SchedFields{columns.type, columns.id, name,
                                     columns.processor, columns.state,
                                     columns.stamp_ns});
    } else if (const auto reader = RecurringReader(columns)) {
      batch_->Add(event::CallbackFields{columns.id,
                                        {name, /*writer_id=*/0, columns.seq},
                                        columns.stamp_ns,
                                        NameOf(*reader)});
    } else {
      batch_->Add(event::TransportFields{
          columns.type, columns.id, name, columns.seq, columns.stamp_ns,
          columns.adder != "-", TextOf(columns.adder)});
    }
  }

  // An adder that recurs is smaller in the dictionary than in the block's list.
  std::optional<std::string_view> RecurringReader(const Columns& columns) {
    std::string_view reader = columns.adder;
    if (reader == "-") {
      return std::nullopt;
    }
    if (columns.id == static_cast<int>(TransPerf::TRANS_END)) {
      constexpr std::string_view kPrefix = event::kCallbackEndPrefix;
      if (reader.substr(0, kPrefix.size()) != kPrefix) {
        return std::nullopt;
      }
      reader.remove_prefix(kPrefix.size());
    }
    if (adders_.size() == kMaxRememberedAdders) {
      adders_.clear();
    }
    return adders_.emplace(reader).second ? std::nullopt
                                          : std::optional(reader);
  }

  void AddVerbatim(std::string_view line) {
    if (batch_ || verbatim_.size() >= kVerbatimBlockBytes) {
      Flush();
    }
    verbatim_.append(line);
  }

  // Writes the events or the verbatim bytes that are waiting.
  void Flush() {
    if (batch_) {
      const event::Text bytes = batch_->Finish().bytes;
      output_.Append({bytes.data, bytes.size});
      batch_.reset();
    } else if (!verbatim_.empty()) {
      compact::Block block;
      block.mutable_verbatim()->swap(verbatim_);
      Write(block);
      encoder_.Restart();
    }
  }

  void Write(const compact::Block& block) {
    std::string frame;
    event::AppendFrame(block.SerializeAsString(), &frame);
    output_.Append(frame);
  }

  const LineStyle style_;
  StepOffsets& steps_;
  NewFile& output_;
  WrittenOffset written_offset_;

  CompactEncoder encoder_;
  std::optional<CompactEncoder::BatchBuilder> batch_;
  std::string verbatim_;
  std::unordered_set<std::string> adders_;
  std::string scratch_;
};

}  // namespace

absl::Status TextToCompact(const InputFile& input, StepOffsets* steps,
                           NewFile* output) {
  Block block(kMaxLineBytes);
  CYBER_PERF_RETURN_IF_ERROR(input.Read(0, &block, input.size()));
  Converter converter(StyleOf(block.bytes()), steps, output);
  const std::string_view first_line = FirstLineOf(block.view());
  const absl::StatusOr<bool> has_stamp = converter.Open(first_line);
  CYBER_PERF_RETURN_IF_ERROR(has_stamp.status());

  // A file that grows is converted as far as it went when it was opened.
  uint64_t offset = *has_stamp ? first_line.size() : 0;
  while (offset < input.size() && output->status().ok()) {
    CYBER_PERF_RETURN_IF_ERROR(
        input.Read(offset, &block, input.size() - offset));
    std::string_view rest = block.view();
    if (rest.empty()) {
      return Error("it became shorter while it was read");
    }
    if (const size_t end = rest.rfind('\n'); end != rest.npos) {
      rest = rest.substr(0, end + 1);
    }
    while (!rest.empty()) {
      const std::string_view line = FirstLineOf(rest);
      rest.remove_prefix(line.size());
      offset += line.size();
      converter.Add(line, /*is_last=*/offset == input.size());
    }
  }
  converter.Finish();
  return absl::OkStatus();
}

}  // namespace apollo::cyber::perf
