#include "cyber/tools/cyber_perf/report/histogram.h"

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

int64_t Histogram::LowestIn(int bucket) {
  if (bucket < 0) {
    return -HighestIn(-bucket);
  }
  const int shift = std::max(0, (bucket >> kPrecisionBits) - 1);
  return static_cast<int64_t>(bucket - (shift << kPrecisionBits)) << shift;
}

int64_t Histogram::HighestIn(int bucket) {
  if (bucket < 0) {
    return -LowestIn(-bucket);
  }
  const int shift = std::max(0, (bucket >> kPrecisionBits) - 1);
  return LowestIn(bucket) + ((int64_t{1} << shift) - 1);
}

void Histogram::Cover(int bucket) {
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

void Histogram::Add(const Histogram& other) {
  if (other.count_ == 0) {
    return;
  }
  const int first = BucketOf(other.min_);
  const int last = BucketOf(other.max_);
  Cover(first);
  Cover(last);
  for (int bucket = first; bucket <= last; ++bucket) {
    counts_[bucket - first_bucket_] +=
        other.counts_[bucket - other.first_bucket_];
  }
  count_ += other.count_;
  sum_ += other.sum_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
}

int64_t Histogram::Permille(int permille) const {
  if (count_ == 0) {
    return 0;
  }
  int64_t rank = (count_ * permille + 999) / 1000;
  if (rank <= 1 || rank == count_) {
    return rank <= 1 ? min_ : max_;
  }
  int bucket = first_bucket_;
  while ((rank -= counts_[bucket - first_bucket_]) > 0) {
    ++bucket;
  }
  const int64_t lowest = std::max(LowestIn(bucket), min_);
  return lowest + (std::min(HighestIn(bucket), max_) - lowest) / 2;
}

int64_t Histogram::CountAbove(int64_t ns) const {
  int64_t count = 0;
  for (size_t i = std::max(0, BucketOf(ns) + 1 - first_bucket_);
       i < counts_.size(); ++i) {
    count += counts_[i];
  }
  return count;
}

void Histogram::Fill(bool with_buckets, Distribution* distribution) const {
  distribution->set_count(count_);
  if (count_ == 0) {
    return;
  }
  distribution->set_min_ns(min_);
  distribution->set_mean_ns(static_cast<int64_t>(sum_ / count_));
  distribution->set_p50_ns(Permille(500));
  distribution->set_p90_ns(Permille(900));
  distribution->set_p99_ns(Permille(990));
  distribution->set_p999_ns(Permille(999));
  distribution->set_max_ns(max_);

  // Eight of our buckets make one of the report's, outwards from 0.
  Distribution::Bucket* wide = nullptr;
  for (int bucket = BucketOf(min_); with_buckets && bucket <= BucketOf(max_);
       ++bucket) {
    const int64_t count = counts_[bucket - first_bucket_];
    if (count == 0) {
      continue;
    }
    if (wide == nullptr || LowestIn(bucket) > wide->high_ns()) {
      wide = distribution->add_histogram();
      wide->set_low_ns(LowestIn(bucket < 0 ? -(-bucket | 7) : bucket & ~7));
      wide->set_high_ns(
          HighestIn(bucket < 0 ? std::min(-(-bucket & ~7), -1) : bucket | 7));
    }
    wide->set_count(wide->count() + count);
  }
}

}  // namespace apollo::cyber::perf
