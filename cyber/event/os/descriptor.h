#ifndef CYBER_EVENT_OS_DESCRIPTOR_H_
#define CYBER_EVENT_OS_DESCRIPTOR_H_

#include <sys/types.h>

#include <cstdint>

namespace apollo {
namespace cyber {
namespace event {

// A file descriptor in a program that may close it at any time, as a daemon
// does, and may then get its number for a file of its own. Two things keep us
// off that file. The number is far above the lowest free ones, which the
// program gets next, and each use first checks that the file is the same.
//
// It is a plain value, and does not close itself. All methods but Open() are
// async-signal-safe, and leave errno unchanged.
class alignas(8) Descriptor {
 public:
  // Takes the arguments of open(2), and leaves the cause of a failure in errno.
  // The descriptor is closed on exec, and is never that of a standard stream.
  static Descriptor Open(const char* path, int flags, mode_t mode = 0666);

  // This is false if opening failed, and after Close().
  bool was_opened() const { return number_ != 0; }

  // Returns the number, or -1 if it is no longer ours. It makes a system call.
  int Get() const;

  // Closes the descriptor, if it is still ours.
  void Close();

 private:
  int number_ = 0;
  uint32_t fingerprint_ = 0;  // A hash of the file's device and inode.
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_DESCRIPTOR_H_
