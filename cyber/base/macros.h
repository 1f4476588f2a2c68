#ifndef CYBER_BASE_MACROS_H_
#define CYBER_BASE_MACROS_H_

#define cyber_likely(x) (__builtin_expect(!!(x), 1))
#define cyber_unlikely(x) (__builtin_expect(!!(x), 0))

#define CACHELINE_SIZE 64

// Tells the processor that the caller is spinning.
inline void cpu_relax() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield" ::: "memory");
#endif
}

#endif  // CYBER_BASE_MACROS_H_
