#include "cyber/tools/cyber_perf/base/histogram.h"

namespace apollo::cyber::perf {

void BucketCounts::AddWithoutCounter(int bucket) {
  if (!counters_.empty()) {
    MakeCountersFor(bucket, bucket);
    return Add(bucket);
  }
  if (listed_.size() < kMaxListed) {
    return List(bucket);
  }
  MakeCountersFor(std::min<int>(listed_.front(), bucket),
                  std::max<int>(listed_.back(), bucket));
  for (const int listed : std::exchange(listed_, {})) {
    ++counters_[listed - first_];
  }
  uncounted_ = bucket;
}

void BucketCounts::List(int bucket) {
  constexpr size_t kFirstCapacity = 16;
  listed_.reserve(kFirstCapacity);
  listed_.push_back(0);
  // In so short a list, this is quicker than a search by halves.
  size_t place = listed_.size() - 1;
  for (; place > 0 && listed_[place - 1] > bucket; --place) {
    listed_[place] = listed_[place - 1];
  }
  listed_[place] = static_cast<int16_t>(bucket);
}

// A range soon stops growing, so the spare room of a vector would be wasted.
void BucketCounts::MakeCountersFor(int low, int high) {
  constexpr int kSpare = 16;
  if (counters_.empty()) {
    first_ = low;
  }
  const int end = first_ + static_cast<int>(counters_.size());
  const int new_first = low < first_ ? low - kSpare : first_;
  const int new_end = high >= end ? high + kSpare : end;
  std::vector<uint16_t> wider(new_end - new_first);
  std::copy(counters_.begin(), counters_.end(),
            wider.begin() + (first_ - new_first));
  counters_ = std::move(wider);
  first_ = new_first;
}

void BucketCounts::Add(int bucket, int64_t count) {
  for (; count > 0 && counters_.empty(); --count) {
    Add(bucket);
  }
  if (count == 0) {
    return;
  }
  MakeCountersFor(bucket, bucket);
  uint16_t& counter = counters_[bucket - first_];
  for (count += counter; count >= kCarry; count -= kCarry) {
    List(bucket);
  }
  counter = static_cast<uint16_t>(count);
}

void BucketCounts::Add(BucketCounts other) {
  if (counters_.empty()) {
    std::swap(*this, other);
  }
  if (other.counters_.empty()) {
    for (const int bucket : other.listed_) {
      Add(bucket);
    }
    return;
  }
  const int size = static_cast<int>(other.counters_.size());
  MakeCountersFor(other.first_, other.first_ + size - 1);
  for (int i = 0; i < size; ++i) {
    uint16_t& counter = counters_[other.first_ + i - first_];
    if (__builtin_add_overflow(counter, other.counters_[i], &counter)) {
      List(other.first_ + i);
    }
  }
  for (const int bucket : other.listed_) {
    List(bucket);
  }
  Add(other.uncounted_);
}

template <typename Visit>
void BucketCounts::ForEach(Visit visit) const {
  auto listed = listed_.begin();
  if (counters_.empty()) {
    while (listed != listed_.end() && visit(*listed, 1)) {
      ++listed;
    }
  }
  for (size_t i = 0; i < counters_.size(); ++i) {
    const int bucket = first_ + static_cast<int>(i);
    int64_t count = counters_[i] + (bucket == uncounted_ ? 1 : 0);
    for (; listed != listed_.end() && *listed == bucket; ++listed) {
      count += kCarry;
    }
    if (count > 0 && !visit(bucket, count)) {
      return;
    }
  }
}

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
void BasicHistogram<kPrecisionBits>::Allocate() {
  values_ = std::make_unique<Values>();
}

template <int kPrecisionBits>
void BasicHistogram<kPrecisionBits>::AddZeros(int64_t count) {
  if (count > 0) {
    Add(0);
    values_->count += count - 1;
    values_->buckets.Add(BucketOf(0), count - 1);
  }
}

template <int kPrecisionBits>
void BasicHistogram<kPrecisionBits>::Add(const BasicHistogram& other) {
  if (other.values_ == nullptr) {
    return;
  }
  const Values& added = *other.values_;
  if (values_ == nullptr) {
    values_ = std::make_unique<Values>(added);
    return;
  }
  values_->buckets.Add(added.buckets);
  values_->count += added.count;
  values_->sum += added.sum;
  values_->min = std::min(values_->min, added.min);
  values_->max = std::max(values_->max, added.max);
}

template <int kPrecisionBits>
int64_t BasicHistogram<kPrecisionBits>::Permille(int permille) const {
  int64_t rank = (count() * permille + 999) / 1000;
  if (rank <= 1 || rank == count()) {
    return rank <= 1 ? min() : max();
  }
  int found = 0;
  values_->buckets.ForEach([&](int bucket, int64_t count) {
    found = bucket;
    return (rank -= count) > 0;
  });
  const int64_t lowest = std::max(LowestIn(found), min());
  return lowest + (std::min(HighestIn(found), max()) - lowest) / 2;
}

template <int kPrecisionBits>
int64_t BasicHistogram<kPrecisionBits>::CountAbove(int64_t ns) const {
  if (values_ == nullptr) {
    return 0;
  }
  const int limit = BucketOf(ns);
  int64_t above = 0;
  values_->buckets.ForEach([&](int bucket, int64_t count) {
    above += bucket > limit ? count : 0;
    return true;
  });
  return above;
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
  if (values_ == nullptr) {
    return bins;
  }
  values_->buckets.ForEach([&](int bucket, int64_t count) {
    if (bins.empty() || LowestIn(bucket) > bins.back().high_ns) {
      bins.push_back(EmptyBinAround(bucket));
    }
    bins.back().count += count;
    return true;
  });
  return bins;
}

template class BasicHistogram<6>;
template class BasicHistogram<9>;

}  // namespace apollo::cyber::perf
