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
  compressor_ = Codec::Compressor(
      CompressionOfName(path),
      [this](absl::string_view bytes) { return Write(bytes); });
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
  if (status_.ok()) {
    status_ = compressor_->Finish();
  }
  // Network filesystems report a failed write only here.
  if (!path_.empty() && close(fd_) != 0) {
    status_.Update(Error(std::strerror(errno)));
  }
  fd_ = -1;
  if (!status_.ok()) {
    return Error("cannot write ", path_.empty() ? "standard output" : path_,
                 ": ", status_.message(), "; the output is incomplete");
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
    status_ = Error(std::strerror(errno));
  }
  written_ = true;
  if (status_.ok()) {
    status_ =
        compressor_->Add({pbase(), static_cast<size_t>(pptr() - pbase())});
  }
  setp(buffer_.begin(), buffer_.end());
  return status_.ok() ? 0 : -1;
}

absl::Status Output::Write(absl::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(fd_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      return Error(std::strerror(errno));
    }
  }
  return absl::OkStatus();
}

}  // namespace apollo::cyber::perf
