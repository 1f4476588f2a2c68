#ifndef CYBER_TOOLS_CYBER_PERF_BASE_HISTOGRAM_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_HISTOGRAM_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace apollo::cyber::perf {

// How many values of a histogram lie in each bucket. Most histograms have few
// values for their range, so the first ones are only listed.
class BucketCounts {
 public:
  static constexpr size_t kMaxListed = 128;
  // A bucket's counter wraps at this many values.
  static constexpr int64_t kCarry = int64_t{UINT16_MAX} + 1;

  // `bucket` must fit an int16_t.
  void Add(int bucket) {
    if (static_cast<size_t>(bucket - first_) >= counters_.size()) {
      return AddWithoutCounter(bucket);
    }
    // The counter is seldom in the cache, so it is fetched now and raised
    // later.
    __builtin_prefetch(&counters_[bucket - first_], 1);
    const int due = std::exchange(uncounted_, bucket);
    if (++counters_[due - first_] == 0) {
      List(due);
    }
  }

  void Add(int bucket, int64_t count);
  void Add(BucketCounts other);

  // Calls `visit(bucket, count)` in ascending order, while it returns true. A
  // bucket may come several times, and no count is 0.
  template <typename Visit>
  void ForEach(Visit visit) const;

 private:
  void AddWithoutCounter(int bucket);
  void List(int bucket);
  void MakeCountersFor(int low, int high);

  // It is sorted. An entry stands for one value while there are no counters,
  // and for kCarry values afterwards.
  std::vector<int16_t> listed_;
  // These are for the buckets from `first_` on.
  std::vector<uint16_t> counters_;
  int first_ = 0;
  // Once there are counters, they lack the newest value, which is in this
  // bucket.
  int uncounted_ = 0;
};

// Counts durations of either sign, in 2^kPrecisionBits buckets to each
// doubling. Memory depends on the values' range, and hardly on their number. An
// empty one takes only a pointer.
template <int kPrecisionBits>
class BasicHistogram {
 public:
  // The values from `low_ns` to `high_ns`, both included.
  struct Bin {
    int64_t low_ns;
    int64_t high_ns;
    int64_t count;
  };

  BasicHistogram() = default;
  BasicHistogram(const BasicHistogram& other) { Add(other); }
  BasicHistogram(BasicHistogram&&) = default;
  BasicHistogram& operator=(BasicHistogram other) noexcept {
    values_ = std::move(other.values_);
    return *this;
  }

  // `ns` must not be the lowest int64_t.
  void Add(int64_t ns) {
    if (values_ == nullptr) {
      Allocate();
    }
    Values& values = *values_;
    ++values.count;
    values.sum += ns;
    values.min = std::min(values.min, ns);
    values.max = std::max(values.max, ns);
    values.buckets.Add(BucketOf(ns));
  }

  void AddZeros(int64_t count);
  void Add(const BasicHistogram& other);

  // These are exact, and 0 if there are no values.
  int64_t count() const { return values_ ? values_->count : 0; }
  double sum() const { return values_ ? static_cast<double>(values_->sum) : 0; }
  int64_t min() const { return values_ ? values_->min : 0; }
  int64_t max() const { return values_ ? values_->max : 0; }
  int64_t mean() const {
    return values_ ? static_cast<int64_t>(values_->sum / values_->count) : 0;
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
  static_assert(((64 - kPrecisionBits) << kPrecisionBits) <= INT16_MAX);

  struct Values {
    BucketCounts buckets;
    int64_t count = 0;
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
    __int128_t sum = 0;
  };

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
  void Allocate();

  // It is null until there is a value.
  std::unique_ptr<Values> values_;
};

// Its quantiles are within 0.8%.
using Histogram = BasicHistogram<6>;
// Its quantiles are within 0.1%, for eight times the memory.
using FineHistogram = BasicHistogram<9>;

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_HISTOGRAM_H_
