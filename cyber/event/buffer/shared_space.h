#ifndef CYBER_EVENT_BUFFER_SHARED_SPACE_H_
#define CYBER_EVENT_BUFFER_SHARED_SPACE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "cyber/event/buffer/pool_backing.h"

namespace apollo {
namespace cyber {
namespace event {

// Shares the file system of crash-safe pools with the rest of the machine,
// because Cyber RT's transport needs it more than tracing does. Of the space
// that other files leave, the pools of all processes together take at most half
// for bursts. For basic needs, a new pool's too, they take up to three
// quarters.
class SharedSpace final : public PoolBacking {
 public:
  explicit SharedSpace(std::string pool_directory);

  // Finds out anew how much space other files take. Only one thread at a time
  // may call this.
  void Measure();

  // Returns whether pools may take `bytes` more. It makes one system call.
  bool HasRoomFor(uint64_t bytes, Need need) const;

  bool Reserve(void* address, Need need) override;
  void Discard(void* address) override;

 private:
  const std::string directory_;
  uint64_t measured_free_bytes_ = 0;
  // The free space that bursts leave alone. It orders nothing.
  std::atomic<uint64_t> floor_bytes_{0};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_SHARED_SPACE_H_
