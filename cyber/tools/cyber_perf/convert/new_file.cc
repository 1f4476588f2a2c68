#include "cyber/tools/cyber_perf/convert/new_file.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "cyber/tools/cyber_perf/base/status.h"

namespace apollo::cyber::perf {

namespace fs = std::filesystem;

bool IsTaken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

NewFile::NewFile(fs::path path) : path_(std::move(path)) {
  // If this fails, so does the creation of the file.
  std::error_code error;
  fs::create_directories(path_.parent_path(), error);
  const fs::path hidden_path =
      path_.parent_path() /
      absl::StrCat(".convert_", getpid(), path_.extension().native());
  file_ = std::fopen(hidden_path.c_str(), "wxe");
  if (file_ != nullptr) {
    hidden_path_ = hidden_path;
  } else if (error) {
    errno = error.value();
  }
  Check(file_ != nullptr);
}

NewFile::~NewFile() {
  if (file_ != nullptr) {
    std::fclose(file_);
  }
  if (!hidden_path_.empty()) {
    unlink(hidden_path_.c_str());
  }
}

void NewFile::Append(std::string_view bytes) {
  size_ += bytes.size();
  if (status_.ok() && !bytes.empty()) {
    Check(std::fwrite(bytes.data(), bytes.size(), 1, file_) == 1);
  }
}

absl::Status NewFile::Close() {
  if (status_.ok()) {
    // The user may well delete the original next.
    Check(std::fflush(file_) == 0 && fsync(fileno(file_)) == 0);
    Check(std::fclose(std::exchange(file_, nullptr)) == 0);
  }
  return status_;
}

absl::Status NewFile::Publish() {
  if (!status_.ok()) {
    return status_;
  }
  // glibc has no renameat2() before 2.28.
  auto result = syscall(SYS_renameat2, AT_FDCWD, hidden_path_.c_str(), AT_FDCWD,
                        path_.c_str(), RENAME_NOREPLACE);
  // Some file systems, such as NFS, lack that flag.
  if (result != 0 && errno != EEXIST && !IsTaken(path_)) {
    result = std::rename(hidden_path_.c_str(), path_.c_str());
  }
  Check(result == 0);
  if (result == 0) {
    hidden_path_.clear();
  }
  return status_;
}

void NewFile::Check(bool has_succeeded) {
  if (!has_succeeded && status_.ok()) {
    status_ = Error("cannot write ", path_.native(), ": ",
                    std::generic_category().message(errno));
  }
}

}  // namespace apollo::cyber::perf
