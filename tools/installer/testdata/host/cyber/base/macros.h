#pragma once

#define cyber_likely(x) (__builtin_expect((x), 1))
#define cyber_unlikely(x) (__builtin_expect((x), 0))
#define CACHELINE_SIZE 64

inline void cpu_relax() {}
