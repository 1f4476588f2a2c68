#ifndef CYBER_CROUTINE_CROUTINE_H_
#define CYBER_CROUTINE_CROUTINE_H_

namespace apollo {
namespace cyber {
namespace croutine {

// Outside a fork there are no coroutines: all work runs on plain threads.
class CRoutine {
 public:
  CRoutine() = delete;

  // Returns the coroutine that the caller runs in, which here is always null.
  static CRoutine* GetCurrentRoutine() { return nullptr; }
};

}  // namespace croutine
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_CROUTINE_CROUTINE_H_
