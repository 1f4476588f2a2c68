#ifndef CYBER_EVENT_OS_POSIX_FILE_H_
#define CYBER_EVENT_OS_POSIX_FILE_H_

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cyber/event/format/text.h"
#include "cyber/event/os/descriptor.h"

namespace apollo {
namespace cyber {
namespace event {

// Owns an open file or directory. Other processes take a File's locks as proof
// that this process is alive, so the descriptor must not reach a child: it is
// closed on exec, and by CloseAllInChild() after a fork.
//
// A method that fails leaves the cause in errno. If the program has closed the
// descriptor, that is EBADF.
class File {
 public:
  File() = default;
  // Takes the arguments of open(2). Check is_open() afterwards.
  File(const std::string& path, int flags, mode_t mode = 0666);
  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, {})) {}
  File& operator=(File&& other) noexcept;
  ~File();

  // Closes every File that a forked child has inherited. The child must not use
  // or destroy those objects afterwards. Async-signal-safe.
  static void CloseAllInChild();

  bool is_open() const { return descriptor_.was_opened(); }
  // Returns -1 if the program has closed the descriptor. Do not keep the
  // result.
  int fd() const { return descriptor_.Get(); }

  // If the program has closed the descriptor, this returns true and the File is
  // no longer open.
  bool ForgetIfLost();

  // Returns how many bytes it wrote. Anything less than all is a failure.
  size_t WriteAt(uint64_t offset, Text bytes) const;
  // Reads until the end of the file, an error, or `limit` bytes.
  std::string Read(size_t limit) const;
  bool Truncate(uint64_t size) const;

  // These take an advisory lock on the byte at offset `byte`. The lock is held
  // until the File is closed or its process dies.
  bool LockShared(uint64_t byte) const;
  bool WaitForExclusiveLock(uint64_t byte) const;
  // Returns true if another File holds a lock on `byte`, or if the query fails.
  bool IsLocked(uint64_t byte) const;

 private:
  Descriptor descriptor_;
};

struct FileStatus {
  uint64_t size = 0;
  uint64_t allocated_bytes = 0;
  uint64_t modified_ns = 0;  // Since 1970.
};

// Returns all zeros unless `path` is a regular file.
FileStatus StatusOf(const std::string& path);

// Returns the free space in the file system of `path`. If that has no limit or
// does not tell, the result is kUnlimitedBytes.
constexpr uint64_t kUnlimitedBytes = UINT64_MAX;
uint64_t FreeBytes(const std::string& path);

// Returns false also if it cannot tell, as without permission to look.
bool IsMissing(const std::string& path);

// Creates the missing directories of an absolute path.
bool MakeDirectories(const std::string& path);

// Makes `path` absolute, and resolves the symbolic links in the portion of it
// that exists.
std::string ResolvePath(const std::string& path);

// Returns the paths of the entries in `directory` whose names have this prefix
// and suffix, in no particular order. An unreadable directory has none.
std::vector<std::string> ListFiles(const std::string& directory,
                                   const std::string& prefix,
                                   const std::string& suffix);

// Returns a message such as "cannot open /a/b: Permission denied".
std::string DescribeErrno(const std::string& what, const std::string& path);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_POSIX_FILE_H_
