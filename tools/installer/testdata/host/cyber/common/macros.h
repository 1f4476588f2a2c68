#pragma once

#include <atomic>

#include "cyber/base/macros.h"

#define UNUSED(x) (void)x

#define DISALLOW_COPY_AND_ASSIGN(C) \
  C(const C&) = delete;             \
  C& operator=(const C&) = delete;

#define DECLARE_SINGLETON(C)                            \
 public:                                                \
  static C* Instance(bool create_if_needed = true) {    \
    static std::atomic<C*> existing{nullptr};           \
    if (create_if_needed && existing == nullptr) {      \
      static C* const created = new C;                  \
      existing = created;                               \
    }                                                   \
    return existing;                                    \
  }                                                     \
  template <typename Self = C>                          \
  static void CleanUp() {                               \
    if (Self* self = Instance(false)) self->Shutdown(); \
  }                                                     \
                                                        \
 private:                                               \
  C();                                                  \
  DISALLOW_COPY_AND_ASSIGN(C)
