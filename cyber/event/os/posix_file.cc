#include "cyber/event/os/posix_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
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

// Lists the descriptors of all open Files for CloseAllInChild(). A recorder
// opens about a dozen.
std::array<std::atomic<Descriptor>, 64> open_files = {};

// Changes one entry of `open_files`. An unused entry is a default Descriptor.
void ReplaceEntry(Descriptor from, Descriptor to) {
  for (std::atomic<Descriptor>& entry : open_files) {
    Descriptor expected = from;
    if (entry.compare_exchange_strong(expected, to)) {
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

bool HasPrefixAndSuffix(const std::string& name, const std::string& prefix,
                        const std::string& suffix) {
  return name.size() >= prefix.size() + suffix.size() &&
         name.compare(0, prefix.size(), prefix) == 0 &&
         name.compare(name.size() - suffix.size(), suffix.size(), suffix) == 0;
}

}  // namespace

File::File(const std::string& path, int flags, mode_t mode)
    : descriptor_(Descriptor::Open(path.c_str(), flags, mode)) {
  if (is_open()) {
    ReplaceEntry({}, descriptor_);
  }
}

File& File::operator=(File&& other) noexcept {
  File taken(std::move(other));
  std::swap(descriptor_, taken.descriptor_);
  return *this;
}

File::~File() {
  if (is_open()) {
    ReplaceEntry(descriptor_, {});
    descriptor_.Close();
  }
}

void File::CloseAllInChild() {
  for (std::atomic<Descriptor>& entry : open_files) {
    entry.exchange({}).Close();
  }
}

bool File::ForgetIfLost() {
  const bool is_lost = is_open() && fd() < 0;
  if (is_lost) {
    ReplaceEntry(std::exchange(descriptor_, {}), {});
  }
  return is_lost;
}

size_t File::WriteAt(uint64_t offset, Text bytes) const {
  size_t done = 0;
  while (done < bytes.size) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(fd(), bytes.data + done, bytes.size - done,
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
         (count = read(fd(), block, sizeof(block))) > 0) {
    bytes.append(block, count);
  }
  return bytes.substr(0, limit);
}

bool File::Truncate(uint64_t size) const {
  return ftruncate(fd(), static_cast<off_t>(size)) == 0;
}

bool File::LockShared(uint64_t byte) const {
  struct flock lock = ByteLock(F_RDLCK, byte);
  return fcntl(fd(), F_OFD_SETLK, &lock) == 0;
}

bool File::WaitForExclusiveLock(uint64_t byte) const {
  struct flock lock = ByteLock(F_WRLCK, byte);
  return TEMP_FAILURE_RETRY(fcntl(fd(), F_OFD_SETLKW, &lock)) == 0;
}

bool File::IsLocked(uint64_t byte) const {
  struct flock lock = ByteLock(F_WRLCK, byte);
  return fcntl(fd(), F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

FileStatus StatusOf(const std::string& path) {
  struct stat file;
  if (lstat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) {
    return {};
  }
  return {static_cast<uint64_t>(file.st_size),
          static_cast<uint64_t>(file.st_blocks) * S_BLKSIZE,
          static_cast<uint64_t>(file.st_mtim.tv_sec) * 1000000000 +
              static_cast<uint64_t>(file.st_mtim.tv_nsec)};
}

uint64_t FreeBytes(const std::string& path) {
  struct statfs space;
  return statfs(path.c_str(), &space) == 0 && space.f_blocks != 0
             ? space.f_bavail * static_cast<uint64_t>(space.f_bsize)
             : kUnlimitedBytes;
}

bool IsMissing(const std::string& path) {
  return access(path.c_str(), F_OK) != 0 &&
         (errno == ENOENT || errno == ENOTDIR);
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
  // readdir() and closedir() would use the descriptor without checking that it
  // is still ours.
  const File listed(directory, O_RDONLY | O_DIRECTORY);
  alignas(dirent64) char block[16384];
  ssize_t size = 0;
  while ((size = syscall(SYS_getdents64, listed.fd(), block, sizeof(block))) >
         0) {
    for (const char* next = block; next < block + size;) {
      const auto* const entry = reinterpret_cast<const dirent64*>(next);
      next += entry->d_reclen;
      if (HasPrefixAndSuffix(entry->d_name, prefix, suffix)) {
        paths.push_back(directory + '/' + entry->d_name);
      }
    }
  }
  return paths;
}

std::string DescribeErrno(const std::string& what, const std::string& path) {
  const char* const cause = std::strerror(errno);
  return what + ' ' + path + ": " + cause;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
