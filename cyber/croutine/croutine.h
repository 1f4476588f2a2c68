#ifndef CYBER_CROUTINE_CROUTINE_H_
#define CYBER_CROUTINE_CROUTINE_H_

namespace apollo {
namespace cyber {
namespace croutine {

// Outside a fork there are no coroutines: all work runs on plain threads.
class CRoutine {
 public:
  CRoutine() = delete;

  // The coroutine that the caller runs in, and so always null.
  static CRoutine* GetCurrentRoutine() { return nullptr; }
};

}  // namespace croutine
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_CROUTINE_CROUTINE_H_
