#include "cyber/tools/cyber_perf/base/histogram.h"

namespace apollo::cyber::perf {

template <int kPrecisionBits>
int64_t BasicHistogram<kPrecisionBits>::LowestIn(int bucket) {
  if (bucket < 0) {
    return -HighestIn(-bucket);
  }
  const int shift = std::max(0, (bucket >> kPrecisionBits) - 1);
  return static_cast<int64_t>(bucket - (shift << kPrecisionBits)) << shift;
}

template <int kPrecisionBits>
int64_t BasicHistogram<kPrecisionBits>::HighestIn(int bucket) {
  if (bucket < 0) {
    return -LowestIn(-bucket);
  }
  const int shift = std::max(0, (bucket >> kPrecisionBits) - 1);
  return LowestIn(bucket) + ((int64_t{1} << shift) - 1);
}

template <int kPrecisionBits>
void BasicHistogram<kPrecisionBits>::MakeRoomFor(int bucket) {
  constexpr int kSpare = 16;
  if (counts_.empty()) {
    first_bucket_ = bucket;
  }
  if (bucket < first_bucket_) {
    counts_.insert(counts_.begin(), first_bucket_ - bucket + kSpare, 0);
    first_bucket_ = bucket - kSpare;
  } else if (bucket - first_bucket_ >= static_cast<int>(counts_.size())) {
    counts_.resize(bucket - first_bucket_ + kSpare);
  }
}

template <int kPrecisionBits>
void BasicHistogram<kPrecisionBits>::Add(const BasicHistogram& other) {
  if (other.count_ == 0) {
    return;
  }
  const int first = BucketOf(other.min_);
  const int last = BucketOf(other.max_);
  MakeRoomFor(first);
  MakeRoomFor(last);
  for (int bucket = first; bucket <= last; ++bucket) {
    counts_[bucket - first_bucket_] += other.CountIn(bucket);
  }
  count_ += other.count_;
  sum_ += other.sum_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
}

template <int kPrecisionBits>
int64_t BasicHistogram<kPrecisionBits>::Permille(int permille) const {
  if (count_ == 0) {
    return 0;
  }
  int64_t rank = (count_ * permille + 999) / 1000;
  if (rank <= 1 || rank == count_) {
    return rank <= 1 ? min_ : max_;
  }
  int bucket = first_bucket_;
  while ((rank -= CountIn(bucket)) > 0) {
    ++bucket;
  }
  const int64_t lowest = std::max(LowestIn(bucket), min_);
  return lowest + (std::min(HighestIn(bucket), max_) - lowest) / 2;
}

template <int kPrecisionBits>
int64_t BasicHistogram<kPrecisionBits>::CountAbove(int64_t ns) const {
  int64_t count = 0;
  for (size_t i = std::max(0, BucketOf(ns) + 1 - first_bucket_);
       i < counts_.size(); ++i) {
    count += CountIn(first_bucket_ + static_cast<int>(i));
  }
  return count;
}

template <int kPrecisionBits>
auto BasicHistogram<kPrecisionBits>::EmptyBinAround(int bucket) -> Bin {
  if (bucket < 0) {
    // This mirrors the positive side, whose first bin has the zero.
    const Bin mirror = EmptyBinAround(-bucket);
    return {-mirror.high_ns, -std::max<int64_t>(mirror.low_ns, 1), 0};
  }
  // A bin is an eighth of a doubling, but at least 8 ns.
  const int64_t lowest = LowestIn(bucket);
  const int64_t width = int64_t{1} << (60 - __builtin_clzll(lowest | 64));
  const int64_t low = lowest - lowest % width;
  return {low, low + (width - 1), 0};
}

template <int kPrecisionBits>
auto BasicHistogram<kPrecisionBits>::Bins() const -> std::vector<Bin> {
  std::vector<Bin> bins;
  for (size_t i = 0; i < counts_.size(); ++i) {
    const int bucket = first_bucket_ + static_cast<int>(i);
    if (CountIn(bucket) > 0) {
      if (bins.empty() || LowestIn(bucket) > bins.back().high_ns) {
        bins.push_back(EmptyBinAround(bucket));
      }
      bins.back().count += CountIn(bucket);
    }
  }
  return bins;
}

template class BasicHistogram<6>;
template class BasicHistogram<9>;

}  // namespace apollo::cyber::perf
