#include "cyber/tools/cyber_perf/cli/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "cyber/tools/cyber_perf/base/status.h"

namespace apollo::cyber::perf {

Output::Output() : fd_(STDOUT_FILENO), stream_(this) {
  setp(buffer_.begin(), buffer_.end());
}

Output::~Output() {
  if (!path_.empty() && fd_ >= 0) {
    close(fd_);
    if (created_ && !written_) {
      unlink(path_.c_str());
    }
  }
}

absl::Status Output::Open(const std::string& path) {
  if (path.empty() || path == "-") {
    return absl::OkStatus();
  }
  path_ = path;
  created_ = access(path.c_str(), F_OK) != 0;
  fd_ = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  return fd_ >= 0 ? absl::OkStatus()
                  : Error("cannot write ", path, ": ", std::strerror(errno));
}

bool Output::IsTerminal() const { return isatty(fd_) != 0; }

absl::Status Output::Close() {
  sync();
  // Network filesystems report a failed write only here.
  if (!path_.empty() && close(fd_) != 0 && first_errno_ == 0) {
    first_errno_ = errno;
  }
  fd_ = -1;
  if (first_errno_ != 0) {
    return Error("cannot write ", path_.empty() ? "standard output" : path_,
                 ": ", std::strerror(first_errno_),
                 "; the output is incomplete");
  }
  return absl::OkStatus();
}

int Output::overflow(int c) {
  if (sync() != 0) {
    return traits_type::eof();
  }
  return c == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(c));
}

int Output::sync() {
  // EINVAL means a pipe or a device, which has no old contents to remove.
  if (!written_ && !path_.empty() && ftruncate(fd_, 0) != 0 &&
      errno != EINVAL) {
    first_errno_ = errno;
  }
  written_ = true;
  for (const char* next = pbase(); next < pptr() && first_errno_ == 0;) {
    const ssize_t count = write(fd_, next, pptr() - next);
    if (count >= 0) {
      next += count;
    } else if (errno != EINTR) {
      first_errno_ = errno;
    }
  }
  setp(buffer_.begin(), buffer_.end());
  return first_errno_ == 0 ? 0 : -1;
}

}  // namespace apollo::cyber::perf
