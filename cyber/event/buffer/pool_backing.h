#ifndef CYBER_EVENT_BUFFER_POOL_BACKING_H_
#define CYBER_EVENT_BUFFER_POOL_BACKING_H_

namespace apollo {
namespace cyber {
namespace event {

// Supplies the memory behind a pool that does not have all of it from the
// start. Thread-safe. Both methods leave errno unchanged.
class PoolBacking {
 public:
  // Makes it safe to use the page at `address`, whose contents it keeps.
  // Returns false if there is no room.
  virtual bool Reserve(void* address) = 0;

  // May give back the page at `address`, which then reads as zeros and must be
  // reserved again.
  virtual void Discard(void* address) = 0;

 protected:
  ~PoolBacking() = default;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_POOL_BACKING_H_
