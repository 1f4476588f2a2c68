#ifndef CYBER_TOOLS_CYBER_PERF_BASE_HISTOGRAM_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_HISTOGRAM_H_

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace apollo::cyber::perf {

// Counts durations of either sign, in 2^kPrecisionBits buckets to each
// doubling. Memory depends on the values' range and not on their number.
template <int kPrecisionBits>
class BasicHistogram {
 public:
  // The values from `low_ns` to `high_ns`, both included.
  struct Bin {
    int64_t low_ns;
    int64_t high_ns;
    int64_t count;
  };

  // `ns` must not be the lowest int64_t.
  void Add(int64_t ns) {
    const int bucket = BucketOf(ns);
    if (static_cast<size_t>(bucket - first_bucket_) >= counts_.size()) {
      MakeRoomFor(bucket);
    }
    // The bucket is seldom in the cache, so it is fetched now and counted
    // later.
    __builtin_prefetch(&counts_[bucket - first_bucket_], 1);
    if (const int due = std::exchange(uncounted_, bucket); due != kNoBucket) {
      ++counts_[due - first_bucket_];
    }
    ++count_;
    sum_ += ns;
    min_ = std::min(min_, ns);
    max_ = std::max(max_, ns);
  }

  void Add(const BasicHistogram& other);

  // These are exact, and 0 if there are no values.
  int64_t count() const { return count_; }
  double sum() const { return static_cast<double>(sum_); }
  int64_t min() const { return count_ > 0 ? min_ : 0; }
  int64_t max() const { return count_ > 0 ? max_ : 0; }
  int64_t mean() const {
    return count_ > 0 ? static_cast<int64_t>(sum_ / count_) : 0;
  }

  // Returns a quantile by nearest rank, within half a bucket, or 0 if there are
  // no values. The first and the last rank are exact.
  int64_t Permille(int permille) const;

  // Counts the values for which IsAbove(value, ns).
  int64_t CountAbove(int64_t ns) const;
  // Compares at the resolution of the buckets.
  static bool IsAbove(int64_t value_ns, int64_t ns) {
    return BucketOf(value_ns) > BucketOf(ns);
  }

  // Returns a coarser view for charts, in ascending order and without the empty
  // bins. There are eight to each doubling, at the same edges in any histogram.
  std::vector<Bin> Bins() const;

 private:
  static constexpr int kNoBucket = INT32_MIN;

  // A bucket's number is like a floating-point number: an exponent, and the
  // value's leading bits. A negative value mirrors the positive one.
  static int BucketOf(int64_t ns) {
    const uint64_t size = ns < 0 ? -ns : ns;
    const int shift =
        63 - __builtin_clzll(size | 1 << kPrecisionBits) - kPrecisionBits;
    const int bucket =
        (shift << kPrecisionBits) + static_cast<int>(size >> shift);
    return ns < 0 ? -bucket : bucket;
  }

  // These return the least and the greatest value that a bucket can hold.
  static int64_t LowestIn(int bucket);
  static int64_t HighestIn(int bucket);

  static Bin EmptyBinAround(int bucket);
  void MakeRoomFor(int bucket);
  int64_t CountIn(int bucket) const {
    return counts_[bucket - first_bucket_] + (bucket == uncounted_ ? 1 : 0);
  }

  std::vector<int64_t> counts_;
  int first_bucket_ = 0;
  // The bucket of the newest value, which `counts_` does not have yet.
  int uncounted_ = kNoBucket;
  int64_t count_ = 0;
  int64_t min_ = INT64_MAX;
  int64_t max_ = INT64_MIN;
  __int128_t sum_ = 0;
};

// Its quantiles are within 0.8%.
using Histogram = BasicHistogram<6>;
// Its quantiles are within 0.1%, for eight times the memory.
using FineHistogram = BasicHistogram<9>;

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_HISTOGRAM_H_
