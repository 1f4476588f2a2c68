#ifndef CYBER_EVENT_TESTING_HELPERS_H_
#define CYBER_EVENT_TESTING_HELPERS_H_

// Small helpers for the recorder's tests. They need no library.

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace apollo {
namespace cyber {
namespace event {

// Lowers a resource limit of the process until this object is destroyed.
class ScopedLimit {
 public:
  ScopedLimit(decltype(RLIMIT_FSIZE) resource, rlim_t limit)
      : resource_(resource) {
    getrlimit(resource_, &before_);
    const rlimit lowered = {limit, before_.rlim_max};
    setrlimit(resource_, &lowered);
  }
  ~ScopedLimit() { setrlimit(resource_, &before_); }

 private:
  const decltype(RLIMIT_FSIZE) resource_;
  rlimit before_;
};

inline size_t CountLines(const std::string& text) {
  return std::count(text.begin(), text.end(), '\n');
}

inline bool Contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// Returns 0, 1, ..., end - 1.
inline std::vector<uint64_t> CountTo(uint64_t end) {
  std::vector<uint64_t> numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Returns the numbers around each power of ten, and random ones of every
// length.
inline std::vector<uint64_t> SampleNumbers() {
  std::vector<uint64_t> numbers = {UINT64_MAX, INT64_MAX, uint64_t{1} << 63};
  uint64_t power = 1;
  for (int i = 0; i < 20; ++i, power *= 10) {
    numbers.insert(numbers.end(), {power - 1, power, power + 1});
  }
  std::mt19937_64 random(1);
  for (int i = 0; i < 20000; ++i) {
    numbers.push_back(random() >> i % 64);
  }
  return numbers;
}

// Runs body(0) to body(count - 1) on a thread each, and waits for them all.
template <typename Body>
void OnThreads(int count, Body body) {
  std::vector<std::thread> threads;
  for (int i = 0; i < count; ++i) {
    threads.emplace_back(body, i);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_HELPERS_H_
