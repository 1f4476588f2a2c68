#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_COVERAGE_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_COVERAGE_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/span_set.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/lives.h"
#include "cyber/tools/cyber_perf/trace/event_extent.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

// What the trace of each process can speak for, and what it cannot. Most of
// that is known before any event is read.
class Coverage {
 public:
  Coverage(const Catalog& catalog, Growth growth);

  // Adds what only the events could show: damaged files, and early ends.
  void AddWhatWasRead(const Merger& merger, const EventExtent& events);

  const std::vector<TracedRecording>& recordings() const {
    return lives_.recordings;
  }
  int process_count() const { return static_cast<int>(views_.size()); }
  const Life& LifeOf(int process) const { return lives_.processes[process]; }
  const TracedRecording& RecordingOf(int process) const {
    return lives_.recordings[LifeOf(process).recording];
  }

  const std::vector<fact::BlindSpan>& BlindSpansOf(int process) const {
    return views_[process].spans;
  }
  // Returns whether two events of the process at the ends of `span` may be
  // taken to have followed each other.
  bool IsSeen(int process, TimeSpan span) const {
    return !views_[process].unrecorded.Overlaps(span);
  }
  // Returns whether an event that is not in `span` surely did not happen. That
  // also rules out the blind spans in which events still count.
  bool IsWhole(int process, TimeSpan span) const {
    return !views_[process].doubtful.Overlaps(span);
  }
  // Returns how much of `span` is seen.
  int64_t SeenNs(int process, TimeSpan span) const;

  // Returns whether the process is known to have ended, or to have stopped as a
  // whole, while the others went on. It needs AddWhatWasRead().
  bool EndedEarly(int process) const { return views_[process].ended_early; }

 private:
  struct View {
    void IndexSpans();

    std::vector<fact::BlindSpan> spans;
    SpanSet unrecorded;
    SpanSet doubtful;
    bool ended_early = false;
  };

  Lives lives_;
  std::vector<View> views_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_COVERAGE_H_
