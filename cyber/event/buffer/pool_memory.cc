#include "cyber/event/buffer/pool_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace apollo {
namespace cyber {
namespace event {

namespace {

// A pool file is cyber_perf_<hash of the trace directory>_<run id>.pool.
constexpr char kPrefix[] = "cyber_perf_";
constexpr char kSuffix[] = ".pool";

// The recording process locks the first of these bytes of the file, and a
// recovering process locks the second.
constexpr uint64_t kOwnerByte = 0;
constexpr uint64_t kRecoveryByte = 1;

std::string NameStart(const std::string& trace_directory) {
  return std::string("/") + kPrefix + HexId(StableHash(trace_directory)) + '_';
}

// Allocates the file's blocks now. Otherwise a store to the mapping would raise
// SIGBUS if the filesystem had filled up meanwhile.
bool Reserve(const File& file, size_t size) {
  rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
    errno = EFBIG;  // Trying anyway would raise SIGXFSZ.
    return false;
  }
  // Take at most half of the free space, because Cyber RT's transport needs
  // shared memory more than tracing does.
  struct statvfs space;
  if (fstatvfs(file.fd(), &space) == 0 && space.f_blocks != 0 &&
      size > space.f_bavail * space.f_frsize / 2) {
    errno = ENOSPC;
    return false;
  }
  // Allocate in pieces, because on tmpfs a signal undoes the whole call.
  constexpr size_t kPiece = PoolView::kMinBytes;
  for (size_t done = 0; done < size; done += kPiece) {
    const auto length = static_cast<off_t>(std::min(kPiece, size - done));
    if (TEMP_FAILURE_RETRY(
            fallocate(file.fd(), 0, static_cast<off_t>(done), length)) != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace

PoolMemory& PoolMemory::operator=(PoolMemory&& other) noexcept {
  PoolMemory taken(std::move(other));
  Swap(&taken);
  return *this;
}

PoolMemory::~PoolMemory() {
  if (is_mapped()) {
    munmap(memory_, size_);
  }
}

PoolMemory PoolMemory::Private(size_t size) {
  PoolMemory pool;
  pool.Map(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE);
  return pool;
}

PoolMemory PoolMemory::Shared(const std::string& pool_directory, size_t size,
                              std::string* error) {
  PoolMemory pool;
  pool.file_ = File(pool_directory, O_TMPFILE | O_RDWR, 0600);
  if (pool.file_.is_open() && pool.file_.LockShared(kOwnerByte) &&
      Reserve(pool.file_, size)) {
    pool.Map(size, MAP_SHARED | MAP_POPULATE);
  }
  if (!pool.is_mapped()) {
    *error = DescribeErrno("cannot make a buffer in", pool_directory);
  }
  return pool;
}

PoolMemory PoolMemory::OpenOrphan(const std::string& path, std::string* error) {
  PoolMemory pool;
  pool.file_ = File(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  struct stat status;
  if (!pool.file_.is_open() || fstat(pool.file_.fd(), &status) != 0 ||
      !S_ISREG(status.st_mode) || pool.file_.IsLocked(kOwnerByte)) {
    return pool;
  }
  const auto size = static_cast<size_t>(status.st_size);
  if (status.st_uid != geteuid()) {
    *error = path + " belongs to user " + std::to_string(status.st_uid) +
             ", who alone can recover it";
  } else if (size < PoolView::kMinBytes || size % sizeof(Chunk) != 0) {
    *error =
        path + " is damaged: no buffer has " + std::to_string(size) + " bytes";
  } else {
    pool.Map(size, MAP_SHARED);
    pool.path_ = path;
    if (!pool.is_mapped()) {
      *error = DescribeErrno("cannot map", path);
    }
  }
  return pool;
}

std::vector<std::string> PoolMemory::List(const std::string& pool_directory) {
  return ListFiles(pool_directory, kPrefix, kSuffix);
}

bool PoolMemory::IsNamedFor(const std::string& path,
                            const std::string& trace_directory) {
  return path.find(NameStart(trace_directory)) != std::string::npos;
}

bool PoolMemory::Publish(const std::string& pool_directory,
                         std::string* error) {
  const RunInfo& run = view().header()->run;
  const std::string path =
      pool_directory + NameStart(run.directory) + HexId(run.run_id) + kSuffix;
  const std::string unnamed = "/proc/self/fd/" + std::to_string(file_.fd());
  if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(),
             AT_SYMLINK_FOLLOW) != 0) {
    *error = DescribeErrno("cannot create", path);
    return false;
  }
  path_ = path;
  return true;
}

bool PoolMemory::LockForRecovery() const {
  struct stat status;
  return file_.WaitForExclusiveLock(kRecoveryByte) &&
         fstat(file_.fd(), &status) == 0 && status.st_nlink > 0;
}

void PoolMemory::Unlink() const {
  if (is_published()) {
    unlink(path_.c_str());
  }
}

void PoolMemory::Map(size_t size, int flags) {
  void* const memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file_.fd(), 0);
  if (memory != MAP_FAILED) {
    memory_ = memory;
    size_ = size;
    // If a child inherited the mapping, it would keep the file's locks alive.
    // With private memory, the parent's stores would take copy-on-write faults.
    madvise(memory_, size_, MADV_DONTFORK);
  }
}

void PoolMemory::Swap(PoolMemory* other) {
  std::swap(memory_, other->memory_);
  std::swap(size_, other->size_);
  std::swap(file_, other->file_);
  std::swap(path_, other->path_);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
