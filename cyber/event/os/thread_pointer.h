#ifndef CYBER_EVENT_OS_THREAD_POINTER_H_
#define CYBER_EVENT_OS_THREAD_POINTER_H_

// Reaches a thread-local variable without the call that this costs in a shared
// library. The initial-exec model would do the same, but a library that uses it
// can make dlopen() fail.

#include <cstddef>
#include <cstdint>

namespace apollo {
namespace cyber {
namespace event {
namespace recorder_internal {

// Returns the calling thread's copy of the variable for which FixedOffsetOf()
// gave `offset`. The asm is volatile, because a coroutine may be on another
// thread by its next call.
template <typename T>
__attribute__((always_inline)) inline T* ThreadLocalAt(ptrdiff_t offset) {
  uintptr_t thread_pointer = 0;
#if defined(__x86_64__)
  asm volatile("mov %%fs:0, %0" : "=r"(thread_pointer));
#elif defined(__aarch64__)
  asm volatile("mrs %0, tpidr_el0" : "=r"(thread_pointer));
#endif
  return reinterpret_cast<T*>(thread_pointer + offset);
}

// `variable` is the calling thread's copy of a thread-local variable. Returns
// its distance from the thread pointer if that is the same in all threads, as
// it is in the libraries that a program starts with. Otherwise returns 0, as it
// always does on the main thread.
ptrdiff_t FixedOffsetOf(const void* variable);

}  // namespace recorder_internal
}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_THREAD_POINTER_H_
