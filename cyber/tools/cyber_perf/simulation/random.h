#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_RANDOM_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_RANDOM_H_

#include <cstdint>
#include <iterator>
#include <random>
#include <vector>

namespace apollo::cyber::perf::simulation {

// The standard fixes the engine's output, but not that of its distributions, so
// this class does its own arithmetic. A seed then repeats across compilers,
// provided that no expression draws twice in an unspecified order.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // Both ends are included. If `high` is below `low`, the result is `low`.
  int64_t Between(int64_t low, int64_t high) {
    return high < low ? low : low + engine_() % (high - low + 1);
  }

  bool Chance(int percent) { return Between(0, 99) < percent; }

  // Returns `value`, give or take a tenth.
  int64_t Near(int64_t value) {
    return value + Between(-value / 10, value / 10);
  }

  template <typename Container>
  auto& OneOf(Container& choices) {
    return choices[Between(0, std::size(choices) - 1)];
  }

  // Returns null if no choice suits.
  template <typename T, typename Predicate>
  T* OneOf(std::vector<T>& choices, Predicate suits) {
    std::vector<T*> suitable;
    for (T& choice : choices) {
      if (suits(choice)) {
        suitable.push_back(&choice);
      }
    }
    return suitable.empty() ? nullptr : OneOf(suitable);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_RANDOM_H_
