#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_COMPACT_DECODER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_COMPACT_DECODER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/compact_reader.h"
#include "cyber/tools/cyber_perf/trace/decoder.h"
#include "cyber/tools/cyber_perf/trace/ledger.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/text_decoder.h"

namespace apollo::cyber::perf {

// The decoder of .trace files. A send that has causes comes as its kOrigin
// note, if it has a task or a work time, then its kCause notes, then any
// kUsage notes, then itself. A block's stops come after its events.
class CompactDecoder : public Decoder {
 public:
  // Fills in the stamps of `file` from its two ends. It is an error if it is
  // not a trace, or of a newer version.
  static absl::Status FindStamps(const InputFile& input, TraceFile* file);

  // Decoding begins at `offset`, which is 0 or a DictionaryOffset(). Blocks
  // that begin before `first_block_offset` give only their dictionary. The
  // ledger must outlive the decoder.
  CompactDecoder(uint64_t offset, uint64_t first_block_offset, Ledger* ledger)
      : ledger_(*ledger),
        first_block_offset_(first_block_offset),
        reader_(offset) {}

  size_t usual_read_bytes() const override { return kCompactReadBytes; }
  size_t max_read_bytes() const override { return kMaxReadBytes; }
  absl::StatusOr<size_t> Decode(const Block& block,
                                std::vector<Event>* events) override;
  void Finish() override;

 private:
  using Memo = CompactReader::Memo;
  using Row = CompactReader::Row;

  absl::Status DecodePiece(const CompactReader::Piece& piece,
                           std::vector<Event>* events);
  void DecodeStamp(uint64_t stamp_ns, int64_t shift_ns);
  absl::Status DecodeVerbatim(std::string_view text,
                              std::vector<Event>* events);
  absl::Status DecodeRows(int64_t shift_ns, std::vector<Event>* events);
  // Appends the notes of a send, and gives it its role.
  absl::Status DecodeWork(const Row& row, Event* send,
                          std::vector<Event>* events);

  // Appends the notes of an event, and then the event.
  absl::Status DecodeWithNotes(const Row& row, Event event,
                               std::vector<Event>* events);
  absl::Status DecodeStop(const compact::Stop& stop, int64_t shift_ns,
                          std::vector<Event>* events);

  // These find a source, and note it in `memo`.
  absl::Status FindSourceOf(const Row& row, Memo* memo);
  absl::Status FindSource(EventType type, const CompactReader::Subject& subject,
                          std::string_view reader, Memo* memo);

  Ledger& ledger_;
  const uint64_t first_block_offset_;
  CompactReader reader_;
  // The size of the cut frame that the last block ended with.
  size_t cut_bytes_ = 0;
  // The task without a name, for stops and for work that no task began.
  Memo no_task_;
  std::string adder_;

  // These are for the verbatim lines of a converted file.
  std::optional<TextDecoder> text_decoder_;
  std::string text_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_COMPACT_DECODER_H_
