#ifndef CYBER_COMMON_MACROS_H_
#define CYBER_COMMON_MACROS_H_

#include <atomic>

#include "cyber/base/macros.h"

namespace apollo {
namespace cyber {
namespace common {

// Calls `instance->Shutdown()` if there is such a public member. Pass 0 as the
// second argument, which makes the compiler prefer the first overload.
template <typename T>
auto ShutdownIfAble(T* instance, int) -> decltype(void(&T::Shutdown)) {
  instance->Shutdown();
}

template <typename T>
void ShutdownIfAble(T*, ...) {}

}  // namespace common
}  // namespace cyber
}  // namespace apollo

#define UNUSED(name) static_cast<void>(name)

#define DISALLOW_COPY_AND_ASSIGN(Class) \
  Class(const Class&) = delete;         \
  Class& operator=(const Class&) = delete;

// Gives `Class` one instance, made on first use from any thread and never
// destroyed, so that exit handlers can use it. Instance(false) is null until
// then. CleanUp() calls the instance's public Shutdown(), if both exist. The
// class defines the private default constructor that this declares.
#define DECLARE_SINGLETON(Class)                                   \
 public:                                                           \
  static Class* Instance(bool create_if_needed = true) {           \
    static std::atomic<Class*> published{nullptr};                 \
    /* Acquire pairs with the release below. */                    \
    Class* instance = published.load(std::memory_order_acquire);   \
    if (cyber_unlikely(instance == nullptr) && create_if_needed) { \
      static Class* const created = new Class();                   \
      published.store(created, std::memory_order_release);         \
      return created;                                              \
    }                                                              \
    return instance;                                               \
  }                                                                \
                                                                   \
  static void CleanUp() {                                          \
    if (Class* instance = Instance(false)) {                       \
      ::apollo::cyber::common::ShutdownIfAble(instance, 0);        \
    }                                                              \
  }                                                                \
                                                                   \
 private:                                                          \
  Class();                                                         \
  DISALLOW_COPY_AND_ASSIGN(Class)

#endif  // CYBER_COMMON_MACROS_H_
