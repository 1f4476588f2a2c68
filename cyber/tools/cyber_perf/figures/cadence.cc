#include "cyber/tools/cyber_perf/figures/cadence.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

void Cadence::KeepAmongLongest(const Period& period) {
  const auto shorter = absl::c_find_if(longest_, [&](const Period& kept) {
    return kept.length_ns < period.length_ns;
  });
  longest_.insert(shorter, period);
  longest_.resize(std::min(longest_.size(), kMaxGaps));
}

void Cadence::Reset() {
  count_ = 0;
  periods_ = {};
  longest_.clear();
}

double Cadence::RateHz() const {
  return periods_.sum() > 0
             ? static_cast<double>(periods_.count()) * 1e9 / periods_.sum()
             : 0;
}

int64_t Cadence::GapLimitNs() const {
  const int64_t median_ns = periods_.Permille(500);
  return median_ns + median_ns / 2;
}

std::vector<Cadence::Period> Cadence::LongestGaps() const {
  const int64_t limit_ns = GapLimitNs();
  const auto is_gap = [&](const Period& period) {
    return Histogram::IsAbove(period.length_ns, limit_ns);
  };
  return {longest_.begin(), absl::c_partition_point(longest_, is_gap)};
}

}  // namespace apollo::cyber::perf
