#include "cyber/event/os/thread_pointer.h"

#include <pthread.h>

namespace apollo {
namespace cyber {
namespace event {
namespace recorder_internal {

// The C library keeps the variables that have fixed offsets in the mapping of
// the thread's stack, and allocates the others from the heap.
ptrdiff_t FixedOffsetOf(const void* variable) {
  const auto origin = reinterpret_cast<uintptr_t>(ThreadLocalAt<char>(0));
  pthread_attr_t attributes;
  if (origin == 0 || pthread_getattr_np(pthread_self(), &attributes) != 0) {
    return 0;
  }
  void* stack = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &stack, &size);
  pthread_attr_destroy(&attributes);
  const auto begin = reinterpret_cast<uintptr_t>(stack);
  const auto address = reinterpret_cast<uintptr_t>(variable);
  return begin <= address && address < begin + size
             ? static_cast<ptrdiff_t>(address - origin)
             : 0;
}

}  // namespace recorder_internal
}  // namespace event
}  // namespace cyber
}  // namespace apollo
