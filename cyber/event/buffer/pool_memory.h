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

// Where crash-safe pools are kept.
constexpr char kSharedMemoryDirectory[] = "/dev/shm";

// The memory of a pool: ordinary, or a file that outlives its process. A forked
// child does not inherit it. Failures give an object that is not mapped.
class PoolMemory {
 public:
  PoolMemory() = default;
  PoolMemory(PoolMemory&& other) noexcept { Swap(&other); }
  PoolMemory& operator=(PoolMemory&& other) noexcept;
  ~PoolMemory();

  // Zeroed, with every page in place, so that no store faults.
  static PoolMemory Private(size_t size);

  // The same in a file in `pool_directory`, which has no name until Publish()
  // and counts as in use while this object and its process live.
  static PoolMemory Shared(const std::string& pool_directory, size_t size,
                           std::string* error);

  // The pool file at `path`, if it is this user's and its process is dead.
  // `error` stays empty when it is merely in use or gone.
  static PoolMemory Orphan(const std::string& path, std::string* error);

  // The paths of all pool files.
  static std::vector<std::string> List(const std::string& pool_directory);

  // Whether the file's name says that it was made for `trace_directory`.
  static bool IsNamedFor(const std::string& path,
                         const std::string& trace_directory);

  bool is_mapped() const { return memory_ != nullptr; }
  bool is_shared() const { return file_.is_open(); }
  bool is_published() const { return !path_.empty(); }
  PoolView view() const { return PoolView(memory_, size_); }

  // Names the file of a Shared() pool, once it is formatted.
  bool Publish(const std::string& pool_directory, std::string* error);

  // Waits until no one else is recovering this Orphan(). False if they have
  // finished it.
  bool Claim() const;

  // Removes the file, if there is one. The memory stays.
  void Unlink() const;

 private:
  void Map(size_t size, int flags);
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
