#ifndef CYBER_BENCHMARKS_HARNESS_CORE_H_
#define CYBER_BENCHMARKS_HARNESS_CORE_H_

// What a contender needs to time and check itself. Unlike the rest of the
// harness, this can be linked into a library that dlopen() loads.

#include <cstdint>
#include <string>

namespace apollo {
namespace cyber {
namespace benchmarks {

// Ends the program unless `holds` is true. `what` says what should be true.
// Benchmarks use this to check that a contender really did its work.
void Require(bool holds, const std::string& what);

int64_t MonotonicNanoseconds();

// Keeps the compiler from removing the computation of `value`.
template <typename T>
void Keep(const T& value) {
  asm volatile("" : : "r,m"(value) : "memory");
}

// Makes call(0) to call(calls - 1), and returns the mean time of one.
template <typename Call>
double NanosecondsPerCall(int calls, Call call) {
  const int64_t start = MonotonicNanoseconds();
#pragma GCC unroll 8
  for (int seq = 0; seq < calls; ++seq) {
    call(seq);
  }
  return static_cast<double>(MonotonicNanoseconds() - start) / calls;
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_HARNESS_CORE_H_
