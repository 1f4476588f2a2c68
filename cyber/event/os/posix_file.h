#ifndef CYBER_EVENT_OS_POSIX_FILE_H_
#define CYBER_EVENT_OS_POSIX_FILE_H_

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cyber/event/format/text_encoder.h"

namespace apollo {
namespace cyber {
namespace event {

// An open file or directory that no other process gets to share, since its
// locks stand for this one's life. Failures leave their cause in errno.
class File {
 public:
  File() = default;
  File(const std::string& path, int flags, mode_t mode = 0666);
  File(File&& other) noexcept : fd_(other.fd_) { other.fd_ = -1; }
  File& operator=(File&& other) noexcept;
  ~File();

  // For a child of fork(), which must not use its parent's Files again.
  // Async-signal-safe.
  static void CloseAllInChild();

  bool is_open() const { return fd_ >= 0; }
  int fd() const { return fd_; }

  // Returns how many bytes were written; fewer than all is a failure.
  size_t WriteAt(uint64_t offset, Text bytes) const;
  // The first `limit` bytes, or fewer.
  std::string Read(size_t limit) const;
  bool Truncate(uint64_t size) const;

  // Advisory locks on one byte, held until the File closes or its process dies.
  bool LockShared(uint64_t byte) const;
  bool WaitForExclusiveLock(uint64_t byte) const;
  // By another File. True when in doubt.
  bool IsLocked(uint64_t byte) const;

 private:
  int fd_ = -1;
};

// Creates the missing directories of an absolute path.
bool MakeDirectories(const std::string& path);

// Made absolute, and with links resolved as far as it exists.
std::string ResolvePath(const std::string& path);

// The paths in `directory` whose names start and end so, in no order.
std::vector<std::string> ListFiles(const std::string& directory,
                                   const std::string& prefix,
                                   const std::string& suffix);

// "`what` `path`: " and the text for errno.
std::string DescribeErrno(const std::string& what, const std::string& path);

// One line on stderr. The recorder outlives glog in a fork of Cyber RT.
void ReportToStderr(const std::string& message);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_POSIX_FILE_H_
