#include "cyber/event/buffer/shared_space.h"

#include <utility>

#include "cyber/event/buffer/pool_memory.h"
#include "cyber/event/os/errno_keeper.h"
#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

// Threads that grow their pools at the same moment see the same free space, and
// this leaves a page for each.
constexpr uint64_t kMarginBytes = 128 * sizeof(Chunk);

}  // namespace

SharedSpace::SharedSpace(std::string pool_directory)
    : directory_(std::move(pool_directory)) {
  Measure();
}

void SharedSpace::Measure() {
  const uint64_t free_bytes = FreeBytes(directory_);
  if (free_bytes == std::exchange(measured_free_bytes_, free_bytes) ||
      free_bytes == kUnlimitedBytes) {
    return;
  }
  uint64_t pool_bytes = 0;
  for (const std::string& path : PoolMemory::List(directory_)) {
    pool_bytes += StatusOf(path).allocated_bytes;
  }
  floor_bytes_.store((free_bytes + pool_bytes) / 2 + kMarginBytes,
                     std::memory_order_relaxed);
}

bool SharedSpace::HasRoomFor(uint64_t bytes, Need need) const {
  const uint64_t floor_bytes = floor_bytes_.load(std::memory_order_relaxed);
  return FreeBytes(directory_) >=
         bytes + (need == Need::kBasic ? floor_bytes / 2 : floor_bytes);
}

bool SharedSpace::Reserve(void* address, Need need) {
  const ErrnoKeeper keeper;
  return HasRoomFor(sizeof(Chunk), need) && PoolMemory::AllocatePage(address);
}

void SharedSpace::Discard(void* address) {
  const ErrnoKeeper keeper;
  PoolMemory::FreePage(address);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
