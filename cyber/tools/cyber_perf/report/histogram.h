#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_HISTOGRAM_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_HISTOGRAM_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace apollo::cyber::perf {

class Distribution;

// Durations of either sign, in buckets whose width is at most 1/64 of their
// values. Memory depends on the values' range and not on their number.
class Histogram {
 public:
  // `ns` must not be the lowest int64_t.
  void Add(int64_t ns) {
    const int bucket = BucketOf(ns);
    if (static_cast<size_t>(bucket - first_bucket_) >= counts_.size()) {
      Cover(bucket);
    }
    ++counts_[bucket - first_bucket_];
    ++count_;
    sum_ += ns;
    min_ = std::min(min_, ns);
    max_ = std::max(max_, ns);
  }

  void Add(const Histogram& other);

  int64_t count() const { return count_; }
  double sum() const { return static_cast<double>(sum_); }

  // By nearest rank, within 0.8%; the first and the last rank are exact. 0 if
  // there are no values.
  int64_t Permille(int permille) const;

  // Of the values in buckets above that of `ns`.
  int64_t CountAbove(int64_t ns) const;
  static bool IsAbove(int64_t value_ns, int64_t ns) {
    return BucketOf(value_ns) > BucketOf(ns);
  }

  void Fill(bool with_buckets, Distribution* distribution) const;

 private:
  static constexpr int kPrecisionBits = 6;

  // Rises with `ns`, and is 0 for 0.
  static int BucketOf(int64_t ns) {
    const uint64_t size = ns < 0 ? -ns : ns;
    const int shift =
        63 - __builtin_clzll(size | 1 << kPrecisionBits) - kPrecisionBits;
    const int bucket =
        (shift << kPrecisionBits) + static_cast<int>(size >> shift);
    return ns < 0 ? -bucket : bucket;
  }

  // The least value in a bucket.
  static int64_t LowestIn(int bucket);
  static int64_t HighestIn(int bucket);

  void Cover(int bucket);

  std::vector<int64_t> counts_;
  int first_bucket_ = 0;
  int64_t count_ = 0;
  int64_t min_ = std::numeric_limits<int64_t>::max();
  int64_t max_ = std::numeric_limits<int64_t>::min();
  __int128_t sum_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_HISTOGRAM_H_
