#include "cyber/tools/cyber_perf/pairing/silences.h"

#include <algorithm>

namespace apollo::cyber::perf {

namespace {

// Other threads may wake before the recorder's does, so events count as inside
// a stop only if they lie more than one in this many parts of it from an end.
constexpr int64_t kMarginParts = 4;

}  // namespace

void Silences::Add(TimeSpan silence) {
  constexpr size_t kMaxSilences = 128;
  while (!silences_.empty() && silences_.back().end_ns > silence.begin_ns) {
    silences_.pop_back();
  }
  if (silences_.size() >= kMaxSilences) {
    const auto is_outdated = [&](TimeSpan older) {
      return older.length_ns() < silence.end_ns - older.end_ns;
    };
    silences_.erase(
        std::remove_if(silences_.begin(), silences_.end(), is_outdated),
        silences_.end());
  }
  silences_.push_back(silence);
}

std::optional<fact::ProcessStop> Silences::Confirm(
    fact::ProcessStop stop) const {
  const int64_t margin_ns = stop.span.length_ns() / kMarginParts;
  TimeSpan silence = {last_event_ns_, kMaxStampNs};
  for (auto older = silences_.rbegin();
       older != silences_.rend() &&
       silence.begin_ns > stop.span.begin_ns + margin_ns;
       ++older) {
    silence = *older;
  }
  if (!silence.Contains(stop.span.begin_ns + margin_ns) ||
      !silence.Contains(stop.span.end_ns - margin_ns)) {
    return std::nullopt;
  }
  stop.span = stop.span.Within(silence);
  stop.earliest_ns = std::max(stop.earliest_ns, silence.begin_ns);
  return stop;
}

}  // namespace apollo::cyber::perf
