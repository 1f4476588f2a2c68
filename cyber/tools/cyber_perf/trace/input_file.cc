#include "cyber/tools/cyber_perf/trace/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "cyber/tools/cyber_perf/base/compression.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/unpacker.h"

namespace apollo::cyber::perf {

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::Open(
    const std::string& path) {
  Unpacker& unpacker = Unpacker::Shared();
  if (const auto piped = unpacker.OfPipe(path)) {
    return Of(*piped);
  }
  absl::StatusOr<std::unique_ptr<InputFile>> stored = OpenAsStored(path);
  CYBER_PERF_RETURN_IF_ERROR(stored.status());
  const InputFile& file = **stored;
  Block head(/*capacity=*/4);
  CYBER_PERF_RETURN_IF_ERROR(file.Read(0, &head));
  if (CompressionOfBytes(head.bytes()) == Compression::kNone) {
    return stored;
  }
  return Of(unpacker.OfArchive({path, file.size_, file.modified_ns_},
                               file.descriptor_));
}

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::OpenAsStored(
    const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) {
    return Error(std::generic_category().message(errno));
  }
  std::unique_ptr<InputFile> file(new InputFile(descriptor));
  struct stat status;
  if (fstat(descriptor, &status) != 0) {
    return Error(std::generic_category().message(errno));
  }
  if (!S_ISREG(status.st_mode)) {
    return Error("not a regular file");
  }
  constexpr int64_t kSecondNs = 1'000'000'000;
  const auto seconds =
      std::clamp<int64_t>(status.st_mtim.tv_sec, 0, kMaxStampNs / kSecondNs);
  file->size_ = status.st_size;
  file->modified_ns_ = Shifted(seconds * kSecondNs, status.st_mtim.tv_nsec);
  return file;
}

int64_t InputFile::DescriptorsToSpare() { return sysconf(_SC_OPEN_MAX) / 4; }

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::Of(
    const absl::StatusOr<Unpacked>& unpacked) {
  CYBER_PERF_RETURN_IF_ERROR(unpacked.status());
  return std::unique_ptr<InputFile>(new InputFile(*unpacked));
}

InputFile::InputFile(const Unpacked& unpacked)
    : spool_(unpacked.spool),
      descriptor_(spool_->descriptor()),
      begin_(unpacked.offset),
      size_(unpacked.size),
      defect_(unpacked.defect) {}

InputFile::~InputFile() {
  if (spool_ == nullptr) {
    close(descriptor_);
  }
}

absl::Status InputFile::Read(uint64_t offset, Block* block,
                             size_t limit) const {
  char* const bytes = block->buffer_.data();
  const size_t capacity =
      std::min(block->buffer_.size() - Block::kPadding, limit);
  // A regular file may have grown, but in a spool another file follows.
  const size_t wanted =
      spool_ == nullptr
          ? capacity
          : std::min<uint64_t>(capacity, size_ - std::min(offset, size_));
  size_t filled = 0;
  absl::Status status;
  while (status.ok() && filled < wanted) {
    const ssize_t count = pread(descriptor_, bytes + filled, wanted - filled,
                                static_cast<off_t>(begin_ + offset + filled));
    if (count > 0) {
      filled += count;
    } else if (count == 0) {
      break;
    } else if (errno != EINTR) {
      status = Error(std::generic_category().message(errno));
    }
  }
  bytes[filled] = '\0';
  block->size_ = filled;
  block->reaches_end_ = filled < capacity;
  return status;
}

}  // namespace apollo::cyber::perf
