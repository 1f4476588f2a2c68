#include "cyber/tools/cyber_perf/trace/file_reader.h"

#include <algorithm>
#include <utility>

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/trace/compact_decoder.h"
#include "cyber/tools/cyber_perf/trace/text_decoder.h"

namespace apollo::cyber::perf {

FileReader::FileReader(const TraceFile& file, SourceTable* sources,
                       ReadContext* context)
    : file_(file),
      context_(*context),
      cursor_(context->cursors[file.id]),
      tally_(context->tallies[file.id]),
      began_at_start_(cursor_.offset == 0),
      ledger_(file, began_at_start_, sources, &tally_) {
  if (file.format == TraceFormat::kText) {
    decoder_ = std::make_unique<TextDecoder>(cursor_.offset, &ledger_);
    return;
  }
  const uint64_t first_block_offset = cursor_.offset;
  if (!began_at_start_) {
    // If the file cannot be opened, Read() will report that.
    if (const auto input = InputFile::Open(file.path); input.ok()) {
      cursor_.offset = CompactReader::DictionaryOffset(**input, cursor_.offset);
    }
  }
  decoder_ = std::make_unique<CompactDecoder>(cursor_.offset,
                                              first_block_offset, &ledger_);
}

absl::StatusOr<bool> FileReader::Read(std::vector<Event>* events) {
  thread_local Block usual(std::max(kTextReadBytes, kCompactReadBytes));
  absl::StatusOr<size_t> used =
      Decode(decoder_->usual_read_bytes(), &usual, events);
  if (used.ok() && *used == 0 && tally_.status.ok() && !usual.reaches_end()) {
    thread_local Block large(kMaxReadBytes);
    used = Decode(decoder_->max_read_bytes(), &large, events);
  }
  CYBER_PERF_RETURN_IF_ERROR(used.status());
  cursor_.offset += *used;
  tally_.bytes = cursor_.offset;
  context_.bytes_read += *used;
  return *used > 0;
}

absl::StatusOr<size_t> FileReader::Decode(size_t size, Block* block,
                                          std::vector<Event>* events) {
  if (input_ == nullptr) {
    auto opened = InputFile::Open(file_.path);
    tally_.status = opened.status();
    input_ = std::move(opened).value_or(nullptr);
    context_.spare_descriptors -= input_ != nullptr ? 1 : 0;
  }
  if (!tally_.status.ok()) {
    return 0;
  }
  tally_.status = input_->Read(cursor_.offset, block, size);
  if (context_.spare_descriptors < 0 && tally_.status.ok()) {
    Close();
  }
  return decoder_->Decode(*block, events);
}

void FileReader::Close() {
  context_.spare_descriptors += input_ != nullptr ? 1 : 0;
  input_.reset();
}

void FileReader::Finish() {
  decoder_->Finish();
  tally_.read_from_start_to_end = began_at_start_;
  cursor_.finished = true;
}

}  // namespace apollo::cyber::perf
