#include "cyber/event/os/posix_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace apollo {
namespace cyber {
namespace event {

namespace {

// Lists the descriptors of all open Files for CloseAllInChild(). An entry holds
// its descriptor plus 1, so that 0 means unused. A recorder opens about a
// dozen.
std::atomic<int> open_files[64];

// Changes one entry of `open_files`. A descriptor of -1 means an unused entry.
void ReplaceEntry(int from_fd, int to_fd) {
  for (std::atomic<int>& entry : open_files) {
    int expected = from_fd + 1;
    if (entry.compare_exchange_strong(expected, to_fd + 1)) {
      return;
    }
  }
}

struct flock ByteLock(int type, uint64_t byte) {
  struct flock lock = {};
  lock.l_type = static_cast<int16_t>(type);
  lock.l_whence = SEEK_SET;
  lock.l_start = static_cast<off_t>(byte);
  lock.l_len = 1;
  return lock;
}

// If the program has closed stderr, open() may return its number. Moving the
// descriptor keeps the program's messages out of our file.
int AboveStandardStreams(int fd) {
  if (fd < 0 || fd > STDERR_FILENO) {
    return fd;
  }
  const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(fd);
  return moved;
}

}  // namespace

int OpenDescriptor(const char* path, int flags, mode_t mode) {
  return AboveStandardStreams(open(path, flags | O_CLOEXEC, mode));
}

File::File(const std::string& path, int flags, mode_t mode)
    : fd_(OpenDescriptor(path.c_str(), flags, mode)) {
  if (is_open()) {
    ReplaceEntry(-1, fd_);
  }
}

File& File::operator=(File&& other) noexcept {
  File taken(std::move(other));
  std::swap(fd_, taken.fd_);
  return *this;
}

File::~File() {
  if (is_open()) {
    const int saved_errno = errno;
    ReplaceEntry(fd_, -1);
    close(fd_);
    errno = saved_errno;
  }
}

void File::CloseAllInChild() {
  for (std::atomic<int>& entry : open_files) {
    const int fd = entry.exchange(0) - 1;
    if (fd >= 0) {
      close(fd);
    }
  }
}

size_t File::WriteAt(uint64_t offset, Text bytes) const {
  size_t done = 0;
  while (done < bytes.size) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(fd_, bytes.data + done, bytes.size - done,
                                  static_cast<off_t>(offset + done)));
    if (count <= 0) {
      break;
    }
    done += count;
  }
  return done;
}

std::string File::Read(size_t limit) const {
  std::string bytes;
  char block[4096];
  ssize_t count = 0;
  while (bytes.size() < limit &&
         (count = read(fd_, block, sizeof(block))) > 0) {
    bytes.append(block, count);
  }
  return bytes.substr(0, limit);
}

bool File::Truncate(uint64_t size) const {
  return ftruncate(fd_, static_cast<off_t>(size)) == 0;
}

bool File::LockShared(uint64_t byte) const {
  struct flock lock = ByteLock(F_RDLCK, byte);
  return fcntl(fd_, F_OFD_SETLK, &lock) == 0;
}

bool File::WaitForExclusiveLock(uint64_t byte) const {
  struct flock lock = ByteLock(F_WRLCK, byte);
  return TEMP_FAILURE_RETRY(fcntl(fd_, F_OFD_SETLKW, &lock)) == 0;
}

bool File::IsLocked(uint64_t byte) const {
  struct flock lock = ByteLock(F_WRLCK, byte);
  return fcntl(fd_, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

bool MakeDirectories(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) {
    return true;
  }
  const size_t slash = path.rfind('/');
  if (slash != std::string::npos && slash > 0 &&
      !MakeDirectories(path.substr(0, slash))) {
    return false;
  }
  return mkdir(path.c_str(), 0777) == 0 || errno == EEXIST;
}

std::string ResolvePath(const std::string& path) {
  char resolved[PATH_MAX];
  if (realpath(path.empty() ? "." : path.c_str(), resolved) != nullptr) {
    return resolved;
  }
  if (path.empty() || path == "/" || path.size() >= PATH_MAX) {
    return path;
  }
  const size_t slash = path.rfind('/');
  const std::string name = path.substr(slash + 1);
  const std::string parent = ResolvePath(
      slash == std::string::npos ? "" : path.substr(0, slash == 0 ? 1 : slash));
  if (name.empty() || name == ".") {
    return parent;
  }
  return (parent == "/" ? "" : parent) + '/' + name;
}

std::vector<std::string> ListFiles(const std::string& directory,
                                   const std::string& prefix,
                                   const std::string& suffix) {
  std::vector<std::string> paths;
  DIR* const stream = opendir(directory.c_str());
  if (stream == nullptr) {
    return paths;
  }
  while (const dirent* entry = readdir(stream)) {
    const std::string name = entry->d_name;
    if (name.size() >= prefix.size() + suffix.size() &&
        name.compare(0, prefix.size(), prefix) == 0 &&
        name.compare(name.size() - suffix.size(), suffix.size(), suffix) == 0) {
      paths.push_back(directory + '/' + name);
    }
  }
  closedir(stream);
  return paths;
}

std::string DescribeErrno(const std::string& what, const std::string& path) {
  const char* const cause = std::strerror(errno);
  return what + ' ' + path + ": " + cause;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
