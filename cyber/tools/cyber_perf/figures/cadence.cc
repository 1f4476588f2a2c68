#include "cyber/tools/cyber_perf/figures/cadence.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

void Cadence::KeepAmongLongest(const Period& period) {
  const auto shorter = absl::c_find_if(longest_, [&](const Period& kept) {
    return kept.length_ns < period.length_ns;
  });
  longest_.insert(shorter, period);
  longest_.resize(std::min(longest_.size(), kMaxGaps));
}

void Cadence::OfferSilence(TimeSpan span, uint64_t after_seq) {
  if (span.length_ns() > 0) {
    offered_.push_back(
        {{span.begin_ns, after_seq, span.length_ns()}, last_period_ns_});
  }
}

void Cadence::Finish() {
  // Messages that come in bursts have a short median.
  const int64_t usual_ns = std::max(periods_.Permille(500), periods_.mean());
  for (const auto& [period, previous_period_ns] : std::exchange(offered_, {})) {
    const int64_t limit_ns = usual_ns > 0 ? usual_ns : previous_period_ns;
    if (limit_ns > 0 && period.length_ns > limit_ns + limit_ns / 2) {
      AddPeriod(period);
      ++silences_;
      silent_ns_ += static_cast<double>(period.length_ns);
    }
  }
}

void Cadence::Reset() {
  count_ = silences_ = 0;
  silent_ns_ = 0;
  periods_ = {};
  longest_.clear();
}

double Cadence::RateHz(const Scope& scope) const {
  return ActiveRateHz(scope) *
         (silences_ > 0 ? 1 - silent_ns_ / periods_.sum() : 1);
}

double Cadence::ActiveRateHz(const Scope& scope) const {
  if (periods_.sum() > silent_ns_) {
    return static_cast<double>(periods_.count() - silences_) * 1e9 /
           (periods_.sum() - silent_ns_);
  }
  const bool is_between_messages =
      scope.window && last_period_ns_ > 0 &&
      scope.now_ns - last_ns_ <= 2 * last_period_ns_;
  return is_between_messages ? 1e9 / static_cast<double>(last_period_ns_) : 0;
}

int64_t Cadence::LongPeriodNs() const {
  return periods_.count() > 0 ? periods_.Permille(900) : last_period_ns_;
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
