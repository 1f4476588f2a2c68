#ifndef CYBER_TOOLS_CYBER_PERF_BASE_TIME_SPAN_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_TIME_SPAN_H_

#include <algorithm>
#include <cstdint>

namespace apollo::cyber::perf {

// Stamps are nanoseconds since the Unix epoch. They lie between 0 and this one
// in the year 2116, so the sum or the difference of two cannot overflow.
constexpr int64_t kMaxStampNs = (int64_t{1} << 62) - 1;
constexpr int64_t kNoStamp = -1;

// Moves a stamp by `shift_ns`, which must lie within kMaxStampNs of 0.
constexpr int64_t Shifted(int64_t stamp_ns, int64_t shift_ns) {
  return std::clamp<int64_t>(stamp_ns + shift_ns, 0, kMaxStampNs);
}

constexpr int64_t AddShifts(int64_t first_ns, int64_t second_ns) {
  return std::clamp(first_ns + second_ns, -kMaxStampNs, kMaxStampNs);
}

inline int64_t SaturatingAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) {
    return a < 0 ? INT64_MIN : INT64_MAX;
  }
  return sum;
}

// Returns the share `part / whole` of `amount`, or 0 if `whole` is not
// positive.
inline int64_t Prorated(int64_t amount, int64_t part, int64_t whole) {
  return whole > 0 ? static_cast<int64_t>(static_cast<__int128_t>(amount) *
                                          part / whole)
                   : 0;
}

// The time between two stamps, both included. The default is empty.
struct TimeSpan {
  bool empty() const { return begin_ns > end_ns; }
  int64_t length_ns() const { return end_ns - begin_ns; }
  bool Contains(int64_t stamp_ns) const {
    return stamp_ns >= begin_ns && stamp_ns <= end_ns;
  }

  // Grows as far as it takes to contain `other`.
  void Cover(TimeSpan other) {
    begin_ns = std::min(begin_ns, other.begin_ns);
    end_ns = std::max(end_ns, other.end_ns);
  }

  TimeSpan Within(TimeSpan other) const {
    return {std::max(begin_ns, other.begin_ns), std::min(end_ns, other.end_ns)};
  }

  int64_t begin_ns = kMaxStampNs;
  int64_t end_ns = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_TIME_SPAN_H_
