#include "cyber/tools/cyber_perf/report/cadence.h"

#include "cyber/tools/cyber_perf/report/report_writer.h"

namespace apollo::cyber::perf {

void Cadence::KeepPause(const Pause& pause) {
  const auto shorter = std::find_if(
      pauses_.begin(), pauses_.end(),
      [&](const Pause& kept) { return kept.length_ns < pause.length_ns; });
  pauses_.insert(shorter, pause);
  pauses_.resize(std::min(pauses_.size(), kMaxGaps));
}

void Cadence::Fill(const ReportWriter& writer, Channel* channel) const {
  writer.Fill(periods_, channel->mutable_period());
  if (writer.detailed()) {
    writer.Fill(over_time_, channel->mutable_messages_over_time());
  }
  if (periods_.sum() > 0) {
    channel->set_rate_hz(static_cast<double>(periods_.count()) * 1e9 /
                         periods_.sum());
  }
  const int64_t median_ns = channel->period().p50_ns();
  const int64_t limit_ns = median_ns + median_ns / 2;
  channel->set_gap_count(periods_.CountAbove(limit_ns));
  for (const Pause& pause : pauses_) {
    if (Histogram::IsAbove(pause.length_ns, limit_ns)) {
      Gap* gap = channel->add_gaps();
      gap->set_at_ns(pause.at_ns);
      gap->set_after_seq(pause.after_seq);
      gap->set_length_ns(pause.length_ns);
    }
  }
}

void Cadence::Reset() {
  count_ = 0;
  periods_ = {};
  pauses_.clear();
}

}  // namespace apollo::cyber::perf
