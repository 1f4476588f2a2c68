#include "cyber/tools/cyber_perf/trace/file_reader.h"

#include <utility>

#include "cyber/tools/cyber_perf/base/status.h"

namespace apollo::cyber::perf {

FileReader::FileReader(const TraceFile& file, int process, ReadContext* context)
    : file_(file),
      context_(*context),
      cursor_(context->cursors[file.id]),
      tally_(context->tallies[file.id]),
      began_at_start_(cursor_.offset == 0),
      decoder_(file, cursor_.offset, process, &context->sources, &tally_) {}

absl::StatusOr<bool> FileReader::Read(std::vector<Event>* events) {
  const absl::StatusOr<size_t> used = decoder_.Decode(ReadBlock(), events);
  CYBER_PERF_RETURN_IF_ERROR(used.status());
  cursor_.offset += *used;
  tally_.bytes = cursor_.offset;
  context_.bytes_read += *used;
  return *used > 0;
}

absl::string_view FileReader::ReadBlock() {
  if (input_ == nullptr) {
    auto opened = InputFile::Open(file_.path);
    tally_.status = opened.status();
    input_ = std::move(opened).value_or(nullptr);
    context_.spare_descriptors -= input_ != nullptr ? 1 : 0;
  }
  if (!tally_.status.ok()) {
    return {};
  }
  tally_.status = input_->Read(cursor_.offset, &context_.block);
  if (context_.spare_descriptors < 0 && tally_.status.ok()) {
    Close();
  }
  return context_.block.bytes();
}

void FileReader::Close() {
  context_.spare_descriptors += input_ != nullptr ? 1 : 0;
  input_.reset();
}

void FileReader::Finish() {
  decoder_.Finish();
  tally_.read_from_start_to_end = began_at_start_;
  cursor_.finished = true;
}

}  // namespace apollo::cyber::perf
