#include "cyber/tools/cyber_perf/trace/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::Open(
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
    return Error("not a regular file; save the trace to a file first");
  }
  constexpr int64_t kSecondNs = 1'000'000'000;
  const auto seconds =
      std::clamp<int64_t>(status.st_mtim.tv_sec, 0, kMaxStampNs / kSecondNs);
  file->size_ = status.st_size;
  file->modified_ns_ = Shifted(seconds * kSecondNs, status.st_mtim.tv_nsec);
  return file;
}

int64_t InputFile::DescriptorsToSpare() { return sysconf(_SC_OPEN_MAX) / 4; }

InputFile::~InputFile() { close(descriptor_); }

absl::Status InputFile::Read(uint64_t offset, Block* block,
                             size_t limit) const {
  char* const bytes = block->buffer_.data();
  const size_t capacity =
      std::min(block->buffer_.size() - Block::kPadding, limit);
  size_t filled = 0;
  absl::Status status;
  while (status.ok() && filled < capacity) {
    const ssize_t count = pread(descriptor_, bytes + filled, capacity - filled,
                                static_cast<off_t>(offset + filled));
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
