#include "cyber/tools/cyber_perf/trace/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/trace/line_parser.h"

namespace apollo::cyber::perf {

Block::Block(size_t capacity) : bytes_(capacity + kLinePadding) {}

InputFile::InputFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status;
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) {
    problem_ = std::generic_category().message(errno);
  } else if (!S_ISREG(status.st_mode)) {
    problem_ = "not a regular file; save the trace to a file first";
  } else {
    size_ = status.st_size;
    modified_ns_ = Shifted(std::clamp<int64_t>(status.st_mtim.tv_sec, 0,
                                               kMaxStampNs / 1'000'000'000) *
                               1'000'000'000,
                           status.st_mtim.tv_nsec);
  }
}

InputFile::~InputFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

absl::string_view InputFile::Read(uint64_t offset, Block* block) {
  char* const bytes = block->bytes_.data();
  const size_t capacity = block->bytes_.size() - kLinePadding;
  size_t filled = 0;
  while (problem_.empty() && filled < capacity) {
    const ssize_t count = pread(descriptor_, bytes + filled, capacity - filled,
                                static_cast<off_t>(offset + filled));
    if (count > 0) {
      filled += count;
    } else if (count == 0) {
      break;
    } else if (errno != EINTR) {
      problem_ = std::generic_category().message(errno);
    }
  }
  bytes[filled] = '\0';
  return {bytes, filled};
}

}  // namespace apollo::cyber::perf
