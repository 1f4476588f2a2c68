#include "cyber/tools/cyber_perf/figures/scope.h"

#include <algorithm>
#include <utility>

#include "cyber/tools/cyber_perf/base/span_set.h"

namespace apollo::cyber::perf {

TimeSpan Scope::LifeOf(int process) const {
  if (window) {
    return *window;
  }
  const Life& life = coverage().LifeOf(process);
  const TracedRecording& recording = coverage().RecordingOf(process);
  TimeSpan span = life.span;
  // Only a .meta file vouches for the time from the opening to the first event,
  // and a long wait for the system to start would dilute every load.
  if (!life.HasMeta() ||
      recording.first_event_ns - span.begin_ns > recording.moment_ns) {
    span.begin_ns = std::max(span.begin_ns, recording.first_event_ns);
  }
  if (life.ends_before_recording && !coverage().EndedEarly(process) &&
      coverage().IsWhole(process, life.absence)) {
    span.end_ns = recording.span.end_ns;
  }
  return span.Within(range);
}

StallSpan Scope::FindStall(int process, int64_t since_ns,
                           int64_t longest_ended_ns, int64_t until_ns) const {
  constexpr int64_t kShortestNs = 1'000'000'000;
  // A process that records no more events may be on its way out.
  int64_t end_ns = pairing.events.Of(process).span.end_ns;
  if (const int64_t exit_ns = coverage().LifeOf(process).span.end_ns;
      !window &&
      exit_ns - since_ns > coverage().RecordingOf(process).moment_ns) {
    end_ns = std::max(end_ns, exit_ns);
  }
  const TimeSpan wait = {since_ns, std::min({end_ns, until_ns, range.end_ns})};
  const bool is_stall = wait.length_ns() >= kShortestNs &&
                        wait.length_ns() / 2 >= longest_ended_ns &&
                        wait.end_ns >= range.begin_ns &&
                        coverage().IsSeen(process, wait);
  return is_stall ? StallSpan{process, since_ns, wait.length_ns()}
                  : StallSpan();
}

UnseenTime Scope::UnseenOf(
    const std::vector<int>& processes,
    const std::function<bool(int, const fact::BlindSpan&)>& counts) const {
  const TimeSpan covered = Covered();
  UnseenTime unseen;
  std::vector<TimeSpan> spans;
  for (const int process : processes) {
    for (fact::BlindSpan blind : coverage().BlindSpansOf(process)) {
      blind.span = blind.span.Within(covered);
      if (blind.span.empty() || (counts && !counts(process, blind))) {
        continue;
      }
      if (spans.empty() ||
          blind.span.length_ns() > unseen.longest.span.length_ns()) {
        unseen.process = process;
        unseen.longest = blind;
      }
      spans.push_back(blind.span);
    }
  }
  if (spans.empty()) {
    return unseen;
  }
  const auto length_of_union = [&] {
    return static_cast<double>(SpanSet(spans).LengthWithin(covered) + 1);
  };
  const double unseen_ns = length_of_union();
  for (const int process : processes) {
    spans.push_back(coverage().LifeOf(process).span);
  }
  unseen.share = unseen_ns / length_of_union();
  return unseen;
}

}  // namespace apollo::cyber::perf
