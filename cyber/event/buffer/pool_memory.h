#ifndef CYBER_EVENT_BUFFER_POOL_MEMORY_H_
#define CYBER_EVENT_BUFFER_POOL_MEMORY_H_

#include <cstddef>
#include <string>
#include <vector>

#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/format/part_info.h"
#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

// Crash-safe pools are files in this directory.
constexpr char kSharedMemoryDirectory[] = "/dev/shm";

// Owns the memory of a pool, which is either ordinary memory or a mapped file
// that outlives its process. A forked child does not inherit the mapping. When
// a factory function fails, is_mapped() is false for its result.
class PoolMemory {
 public:
  PoolMemory() = default;
  PoolMemory(PoolMemory&& other) noexcept { Swap(&other); }
  PoolMemory& operator=(PoolMemory&& other) noexcept;
  ~PoolMemory();

  // Allocates zeroed memory with every page present, so that no store faults.
  static PoolMemory Private(size_t size);

  // Maps a sparse file in `pool_directory`, of which only the header is
  // present. The file has no name until Publish(). It is locked as in use until
  // this object is destroyed or the process dies.
  static PoolMemory Shared(const std::string& pool_directory, size_t size,
                           std::string* error);

  // Maps the pool file at `path`, if it belongs to this user and its process is
  // dead. A file that is in use or cannot be opened leaves `error` unchanged.
  static PoolMemory OpenOrphan(const std::string& path, std::string* error);

  // Makes the page of a Shared() pool at `address` present, and keeps its
  // contents. Returns false if the file system is full, where a store would
  // raise SIGBUS.
  static bool AllocatePage(void* address);
  // Undoes that for a chunk, unless the machine's pages are larger.
  static void FreePage(void* chunk);

  // Returns the paths of all pool files in `pool_directory`.
  static std::vector<std::string> List(const std::string& pool_directory);

  // Returns whether the file's name says that it was made for
  // `trace_directory`.
  static bool IsNamedFor(const std::string& path,
                         const std::string& trace_directory);

  bool is_mapped() const { return memory_ != nullptr; }
  bool is_published() const { return !path_.empty(); }
  PoolView view() const { return PoolView(memory_, size_); }

  // Gives the file of a Shared() pool its name, and then the initial names and
  // chunks their memory, which other processes can thus count as a pool's.
  // Format the pool first, so that recovery never finds one without a header.
  bool Publish(const std::string& pool_directory, std::string* error);

  // Waits until no other caller is recovering this orphan, and locks it.
  // Returns false if the file has been removed meanwhile, or cannot be locked.
  bool LockForRecovery() const;

  // Removes the file, if there is one. The memory stays mapped.
  void Unlink() const;

  // Returns whether someone else has removed the file.
  bool HasVanished() const;

 private:
  void Map(size_t size, int protection, int flags);
  bool CoverHoles() const;
  void Swap(PoolMemory* other);

  void* memory_ = nullptr;
  size_t size_ = 0;
  File file_;
  std::string path_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_POOL_MEMORY_H_
