#include "cyber/tools/cyber_perf/trace/process_stream.h"

#include <algorithm>

#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

namespace {

// Whether `event` belongs before the one that stands before it.
bool Overtakes(const Event& event, const Event& ahead) {
  const bool own_thread =
      event.kind == EventKind::kScheduler && IsBackDated(ahead) &&
      event.scheduling.processor == ahead.scheduling.processor;
  return event.stamp_ns < ahead.stamp_ns || (IsBackDated(ahead) && !own_thread);
}

}  // namespace

ProcessStream::ProcessStream(TraceProcess* process, int index, Growth growth,
                             ReadContext* context)
    : process_(*process), index_(index), growth_(growth), context_(*context) {}

bool ProcessStream::Advance() {
  const bool was_idle = offered_ == 0;
  taken_ = 0;
  events_.erase(events_.begin(),
                events_.begin() + static_cast<ptrdiff_t>(offered_));
  bool more = true;
  while (more && events_.size() < kReorderLines + kReorderLines / 2) {
    const size_t first = events_.size();
    more = ReadMore();
    SortIn(first);
  }
  offered_ = events_.size() - (more ? kReorderLines : 0);
  if (offered_ > 0) {
    offered_until_ns_ = events_[offered_ - 1].stamp_ns;
    return true;
  }
  events_ = std::vector<Event>();
  // A busy file stays open, so that rotation cannot take it away unread.
  if (reader_ && was_idle) {
    reader_->Rest();
  }
  return false;
}

bool ProcessStream::ReadMore() {
  while (true) {
    if (!reader_) {
      const auto part =
          std::find_if(process_.parts.begin(), process_.parts.end(),
                       [](const TraceFile& file) { return !file.finished; });
      if (part == process_.parts.end()) {
        return false;
      }
      part_ = &*part;
      reader_.emplace(part_, index_, &context_);
    }
    if (reader_->Read(&events_)) {
      return true;
    }
    if (growth_ == Growth::kPossible && part_ == &process_.parts.back()) {
      return false;
    }
    reader_->Finish();
    reader_.reset();
  }
}

// Few lines are out of place, and those not by far, which suits insertion.
void ProcessStream::SortIn(size_t first) {
  size_t moves_left = 16 * events_.size();
  int64_t latest_ns = offered_until_ns_;
  for (size_t i = first; i-- > 0;) {
    if (!IsBackDated(events_[i])) {
      latest_ns = events_[i].stamp_ns;
      break;
    }
  }
  bool too_far = false;
  for (size_t i = first; i < events_.size(); ++i) {
    const Event event = events_[i];
    if (event.stamp_ns >= latest_ns || IsBackDated(event)) {
      latest_ns = std::max(latest_ns, event.stamp_ns);
      continue;
    }
    part_->tally.late_lines +=
        event.stamp_ns < offered_until_ns_ && growth_ == Growth::kNone;
    size_t place = i;
    for (; place > 0 && !too_far && Overtakes(event, events_[place - 1]);
         --place) {
      events_[place] = events_[place - 1];
      too_far = --moves_left == 0;
    }
    events_[place] = event;
  }
  if (too_far) {
    std::stable_sort(
        events_.begin(), events_.end(),
        [](const Event& a, const Event& b) { return a.stamp_ns < b.stamp_ns; });
  }
}

}  // namespace apollo::cyber::perf
