#include "cyber/tools/cyber_perf/convert/compact_to_text.h"

#include <string>
#include <string_view>
#include <vector>

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/convert/line_style.h"
#include "cyber/tools/cyber_perf/convert/written_offset.h"
#include "cyber/tools/cyber_perf/trace/compact_reader.h"

namespace apollo::cyber::perf {

namespace {

class Converter {
 public:
  Converter(StepOffsets* steps, NewFile* output)
      : steps_(*steps), output_(*output) {}

  absl::StatusOr<LeftOut> Convert(const InputFile& input) {
    CYBER_PERF_RETURN_IF_ERROR(
        reader_.ForEachPiece(input, [this](const CompactReader::Piece& piece) {
          Add(piece);
          return output_.status().ok();
        }));
    steps_.Move(UINT64_MAX, written_offset_.value());
    // Damage changes the offsets, so the original ones would then be wrong.
    if (left_out_.damaged_places == 0) {
      steps_.Respell(original_step_offsets_);
    }
    return left_out_;
  }

 private:
  void Add(const CompactReader::Piece& piece) {
    if ((piece.is_damaged || piece.follows_gap) && !is_in_damage_) {
      // The line stays open, so damage at the end leaves the text truncated.
      // The tabs keep a verbatim line that was cut from passing for an event.
      Write(absl::StrCat(written_offset_.is_at_line() ? "" : "\t\t",
                         "The .trace file was damaged at byte ", piece.offset));
      ++left_out_.damaged_places;
      is_in_damage_ = true;
    }
    if (piece.is_damaged) {
      return;
    }
    if (is_in_damage_) {
      Write(style_.crlf ? "\r\n" : "\n");
      is_in_damage_ = false;
    }
    steps_.Move(piece.offset, written_offset_.value());

    const compact::Block& block = reader_.block();
    if (block.has_opening()) {
      const compact::Opening& opening = block.opening();
      style_ = {opening.crlf(), opening.apollo5()};
      original_step_offsets_.assign(opening.data_step_offsets().begin(),
                                    opening.data_step_offsets().end());
      if (opening.has_opened_ns()) {
        WriteStamp(opening.opened_ns());
      }
    }
    Write(block.verbatim());
    for (const CompactReader::Row& row : reader_.rows()) {
      WriteEvent(row);
    }
    left_out_.stops += block.stops_size();
    if (block.has_closed_ns()) {
      WriteStamp(block.closed_ns());
    }
  }

  void WriteStamp(uint64_t stamp_ns) {
    line_.clear();
    style_.AppendStamp(stamp_ns, &line_);
    Write(line_);
  }

  void WriteEvent(const CompactReader::Row& row) {
    const CompactReader::Kind& kind = *row.kind;
    const CompactReader::Subject& subject = reader_.subject(kind.subject);
    left_out_.writer_ids += subject.writer_id != 0 ? 1 : 0;
    left_out_.sends_with_causes += kind.lists_causes ? 1 : 0;
    left_out_.usages += kind.lists_usage ? 1 : 0;
    line_.clear();
    style_.AppendEvent(
        {kind.type, kind.id, subject.name, row.stamp_ns, kind.processor,
         kind.state, row.seq, reader_.AdderOf(row, &adder_)},
        &line_);
    Write(line_);
  }

  void Write(std::string_view text) {
    output_.Append(text);
    while (!text.empty()) {
      const std::string_view line = FirstLineOf(text);
      written_offset_.Pass(line);
      text.remove_prefix(line.size());
    }
  }

  StepOffsets& steps_;
  NewFile& output_;
  CompactReader reader_;
  LineStyle style_;
  std::vector<std::string> original_step_offsets_;
  WrittenOffset written_offset_;
  bool is_in_damage_ = false;
  LeftOut left_out_;
  std::string line_;
  std::string adder_;
};

}  // namespace

absl::StatusOr<LeftOut> CompactToText(const InputFile& input,
                                      StepOffsets* steps, NewFile* output) {
  return Converter(steps, output).Convert(input);
}

}  // namespace apollo::cyber::perf
