#ifndef CYBER_EVENT_OS_ERRNO_KEEPER_H_
#define CYBER_EVENT_OS_ERRNO_KEEPER_H_

#include <cerrno>

namespace apollo {
namespace cyber {
namespace event {

// Restores errno at the end of a scope. A program may record an event between a
// failed call and its check of errno.
class ErrnoKeeper {
 public:
  ErrnoKeeper() = default;
  ~ErrnoKeeper() { errno = saved_; }
  ErrnoKeeper(const ErrnoKeeper&) = delete;
  ErrnoKeeper& operator=(const ErrnoKeeper&) = delete;

 private:
  const int saved_ = errno;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_ERRNO_KEEPER_H_
