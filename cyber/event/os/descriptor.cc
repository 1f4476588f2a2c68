#include "cyber/event/os/descriptor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "cyber/event/os/errno_keeper.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

// The kernel's table of descriptors grows to the highest number in use, so ours
// start no higher than this.
constexpr rlim_t kHighestFloor = 512;

// A multiplication by 2^64 divided by the golden ratio mixes all bits into the
// high ones.
uint32_t FingerprintOf(const struct stat& file) {
  constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
  return static_cast<uint32_t>((file.st_dev * kMixer + file.st_ino) * kMixer >>
                               32);
}

bool IsSame(int number, uint32_t fingerprint) {
  const ErrnoKeeper keeper;
  struct stat file;
  return fstat(number, &file) == 0 && FingerprintOf(file) == fingerprint;
}

void CloseIfSame(int number, uint32_t fingerprint) {
  const ErrnoKeeper keeper;
  if (IsSame(number, fingerprint)) {
    syscall(SYS_close, number);
  }
}

// Returns a duplicate of `number` in the upper half of the usual range, or
// failing that anywhere above the standard streams.
int DuplicateHigh(int number) {
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  constexpr int kLowest = STDERR_FILENO + 1;
  const auto floor =
      static_cast<int>(std::min(limit.rlim_cur / 2, kHighestFloor));
  const int high = fcntl(number, F_DUPFD_CLOEXEC, std::max(floor, kLowest));
  return high >= 0 ? high : fcntl(number, F_DUPFD_CLOEXEC, kLowest);
}

}  // namespace

Descriptor Descriptor::Open(const char* path, int flags, mode_t mode) {
  // Unlike open() and close(), syscall() is no point of cancellation, which a
  // destructor that records an event must not have.
  const auto lowest_free = static_cast<int>(
      syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, mode));
  struct stat opened;
  if (lowest_free < 0 || fstat(lowest_free, &opened) != 0) {
    return {};
  }
  // The program may have taken the number already. We must then not write.
  struct stat named;
  if ((flags & O_ACCMODE) == O_WRONLY && stat(path, &named) == 0 &&
      FingerprintOf(named) != FingerprintOf(opened)) {
    errno = EBADF;
    return {};
  }
  Descriptor high;
  high.fingerprint_ = FingerprintOf(opened);
  high.number_ = std::max(DuplicateHigh(lowest_free), 0);
  CloseIfSame(lowest_free, high.fingerprint_);
  return high;
}

int Descriptor::Get() const {
  return was_opened() && IsSame(number_, fingerprint_) ? number_ : -1;
}

void Descriptor::Close() {
  if (was_opened()) {
    CloseIfSame(number_, fingerprint_);
  }
  *this = Descriptor();
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
