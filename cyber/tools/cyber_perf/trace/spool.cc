#include "cyber/tools/cyber_perf/trace/spool.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

// This much of a disk stays free, or a twentieth of a small one.
constexpr uint64_t kReservedBytes = 256 << 20;

absl::Status Failure(const std::string& directory, int cause) {
  return Error("cannot keep a compressed or piped trace in ",
               Printable(directory), ": ",
               std::generic_category().message(cause),
               "; set TMPDIR to a directory with room for the unpacked traces");
}

bool IsNearlyFull(int descriptor) {
  struct statvfs disk;
  return fstatvfs(descriptor, &disk) == 0 &&
         disk.f_bavail * disk.f_frsize <
             std::min<uint64_t>(kReservedBytes,
                                disk.f_blocks * disk.f_frsize / 20);
}

}  // namespace

absl::StatusOr<std::shared_ptr<Spool>> Spool::Create() {
  const char* const chosen = std::getenv("TMPDIR");
  std::string directory =
      chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = directory + "/.cyber_perf_XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) {
    return Failure(directory, errno);
  }
  unlink(path.c_str());
  return std::shared_ptr<Spool>(new Spool(std::move(directory), descriptor));
}

Spool::~Spool() { close(descriptor_); }

absl::Status Spool::Append(absl::string_view bytes) {
  if (IsNearlyFull(descriptor_)) {
    return Failure(directory_, ENOSPC);
  }
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(),
                                 static_cast<off_t>(size_));
    if (count >= 0) {
      size_ += count;
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      return Failure(directory_, errno);
    }
  }
  return absl::OkStatus();
}

void Spool::Truncate(uint64_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) == 0) {
    size_ = size;
  }
}

}  // namespace apollo::cyber::perf
