#ifndef CYBER_EVENT_BUFFER_POOL_BACKING_H_
#define CYBER_EVENT_BUFFER_POOL_BACKING_H_

namespace apollo {
namespace cyber {
namespace event {

// Supplies the memory behind a pool that does not have all of it from the
// start. Thread-safe. Both methods leave errno unchanged.
class PoolBacking {
 public:
  enum class Need {
    kBasic,  // Without the page, a thread or a name has no place at all.
    kBurst,
  };

  // Makes it safe to use the page at `address`, whose contents it keeps.
  // Returns false if there is no room.
  virtual bool Reserve(void* address, Need need) = 0;

  // May give back the page at `address`, which must be reserved again before
  // its next use, and then holds zeros or what it held.
  virtual void Discard(void* address) = 0;

 protected:
  ~PoolBacking() = default;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_POOL_BACKING_H_
