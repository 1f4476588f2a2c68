#include "cyber/benchmarks/harness_core.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace apollo {
namespace cyber {
namespace benchmarks {

void Require(bool holds, const std::string& what) {
  if (!holds) {
    std::fprintf(stderr, "FAILED: it is not true that %s\n", what.c_str());
    std::exit(EXIT_FAILURE);
  }
}

int64_t MonotonicNanoseconds() {
  const std::chrono::nanoseconds now =
      std::chrono::steady_clock::now().time_since_epoch();
  return now.count();
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
