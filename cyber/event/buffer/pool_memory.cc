#include "cyber/event/buffer/pool_memory.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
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

// What is not present of a pool file is mapped with PROT_NONE instead, because
// mlockall() allocates every page that can be accessed.
constexpr int kReadWrite = PROT_READ | PROT_WRITE;

std::string NameStart(const std::string& trace_directory) {
  return std::string("/") + kPrefix + HexId(StableHash(trace_directory)) + '_';
}

bool Resize(const File& file, size_t size) {
  rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
    errno = EFBIG;  // Trying anyway would raise SIGXFSZ.
    return false;
  }
  return file.Truncate(size);
}

bool AllocatePages(void* begin, size_t size) {
  for (size_t at = 0; at < size; at += sizeof(Chunk)) {
    if (!PoolMemory::AllocatePage(static_cast<char*>(begin) + at)) {
      return false;
    }
  }
  return true;
}

size_t PageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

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
  pool.Map(size, kReadWrite, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE);
  return pool;
}

PoolMemory PoolMemory::Shared(const std::string& pool_directory, size_t size,
                              std::string* error) {
  PoolMemory pool;
  pool.file_ = File(pool_directory, O_TMPFILE | O_RDWR, 0600);
  if (pool.file_.is_open() && pool.file_.LockShared(kOwnerByte) &&
      Resize(pool.file_, size)) {
    pool.Map(size, PROT_NONE, MAP_SHARED);
  }
  if (pool.is_mapped()) {
    if (AllocatePages(pool.memory_, PoolView::kHeaderBytes)) {
      return pool;
    }
    errno = ENOSPC;
  }
  *error = DescribeErrno("cannot make a buffer in", pool_directory);
  return PoolMemory();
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
    pool.Map(size, PROT_NONE, MAP_SHARED);
    pool.path_ = path;
    if (!pool.is_mapped() || !pool.CoverHoles()) {
      *error = DescribeErrno("cannot map", path);
      return PoolMemory();
    }
  }
  return pool;
}

// This has the kernel OR zero into a word. A fault that the kernel takes on our
// behalf gives EFAULT instead of a signal. Unlike fallocate() it needs no
// descriptor, and unlike MADV_POPULATE_WRITE it works before Linux 5.14.
bool PoolMemory::AllocatePage(void* address) {
  char* const page = static_cast<char*>(address) -
                     reinterpret_cast<uintptr_t>(address) % PageSize();
  uint32_t nobody_waits = 0;
  return mprotect(page, PageSize(), kReadWrite) == 0 &&
         syscall(SYS_futex, &nobody_waits, FUTEX_WAKE_OP_PRIVATE, 0, nullptr,
                 address, FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_NE, 0)) >= 0;
}

void PoolMemory::FreePage(void* chunk) {
  if (PageSize() == sizeof(Chunk)) {
    munlock(chunk, sizeof(Chunk));
    madvise(chunk, sizeof(Chunk), MADV_REMOVE);
    mprotect(chunk, sizeof(Chunk), PROT_NONE);
  }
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
  const std::string unnamed =
      "/proc/thread-self/fd/" + std::to_string(file_.fd());
  if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(),
             AT_SYMLINK_FOLLOW) != 0) {
    *error = DescribeErrno("cannot create", path);
    return false;
  }
  path_ = path;
  const PoolView pool = view();
  if (!AllocatePages(
          pool.names(),
          std::min(pool.names_size(), uint32_t{PoolView::kInitialNameBytes})) ||
      !AllocatePages(pool.chunks(),
                     pool.initial_chunk_count() * sizeof(Chunk))) {
    Unlink();
    errno = ENOSPC;
    *error = DescribeErrno("cannot make a buffer in", pool_directory);
    return false;
  }
  return true;
}

bool PoolMemory::LockForRecovery() const {
  return file_.WaitForExclusiveLock(kRecoveryByte) && !HasVanished();
}

void PoolMemory::Unlink() const {
  if (is_published()) {
    unlink(path_.c_str());
  }
}

bool PoolMemory::HasVanished() const {
  struct stat status;
  return is_published() &&
         (fstat(file_.fd(), &status) == 0 ? status.st_nlink == 0
                                          : IsMissing(path_));
}

// Even reading a hole through the mapping would allocate it, or raise SIGBUS on
// a full file system. So private zeros take the place of each. Recovery changes
// only the header and chunks that have records, and those are not holes.
bool PoolMemory::CoverHoles() const {
  const auto size = static_cast<off_t>(size_);
  const auto page = static_cast<off_t>(PageSize());
  for (off_t data = 0; data < size;) {
    const off_t hole = lseek(file_.fd(), data, SEEK_HOLE);
    if (hole < 0) {
      return false;
    }
    data = lseek(file_.fd(), hole, SEEK_DATA);
    if (data < 0 && errno != ENXIO) {
      return false;
    }
    data = data < 0 ? size : data;
    const off_t begin = (hole + page - 1) / page * page;
    const off_t end = data / page * page;
    if (begin < end &&
        mmap(static_cast<char*>(memory_) + begin, end - begin, PROT_NONE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
             0) == MAP_FAILED) {
      return false;
    }
  }
  return mprotect(memory_, size_, kReadWrite) == 0;
}

void PoolMemory::Map(size_t size, int protection, int flags) {
  void* const memory = mmap(nullptr, size, protection, flags, file_.fd(), 0);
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
