#include "cyber/tools/cyber_perf/trace/process_stream.h"

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

namespace {

// Returns whether `event` belongs before `ahead`, which stands before it.
bool Overtakes(const Event& event, const Event& ahead) {
  // An event that has notes must move just as they do.
  const bool same_thread =
      event.type == EventType::SCHED_EVENT && IsBackDated(ahead) &&
      event.role == Role::kEvent &&
      event.scheduling.processor == ahead.scheduling.processor;
  return event.stamp_ns < ahead.stamp_ns ||
         (IsBackDated(ahead) && !same_thread);
}

}  // namespace

absl::Status ProcessStream::Refill() {
  const bool was_idle = ready_ == 0;
  taken_ = 0;
  events_.erase(events_.begin(),
                events_.begin() + static_cast<ptrdiff_t>(ready_));
  bool has_more = true;
  while (has_more && events_.size() < kReorderEvents + kReorderEvents / 2) {
    const size_t first = events_.size();
    const absl::StatusOr<bool> read = ReadBlock();
    CYBER_PERF_RETURN_IF_ERROR(read.status());
    has_more = *read;
    if (has_more) {
      SortIn(first);
    }
  }
  ready_ = events_.size() - (has_more ? kReorderEvents : 0);
  // Nothing may be sorted in between an event and its notes.
  while (ready_ > 0 && events_[ready_ - 1].is_note()) {
    --ready_;
  }
  if (ready_ > 0) {
    ready_until_ns_ = events_[ready_ - 1].stamp_ns;
    return absl::OkStatus();
  }
  events_ = std::vector<Event>();
  // A busy file stays open, so that rotation cannot take it away unread.
  if (reader_ && was_idle) {
    reader_->Close();
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> ProcessStream::ReadBlock() {
  while (true) {
    if (!reader_) {
      const auto part =
          absl::c_find_if(process_.parts, [&](const TraceFile& file) {
            return !context_.cursors[file.id].finished;
          });
      if (part == process_.parts.end()) {
        return false;
      }
      reader_.emplace(*part, index_, &context_);
    }
    const bool may_grow = growth_ == Growth::kPossible &&
                          &reader_->file() == &process_.parts.back();
    absl::StatusOr<bool> read = reader_->Read(&events_);
    if (!read.ok() || *read || may_grow) {
      return read;
    }
    reader_->Finish();
    reader_.reset();
  }
}

// Few events are out of place, and those not by far, which suits an insertion
// sort. If it takes too many moves, a general sort takes over.
void ProcessStream::SortIn(size_t first) {
  int64_t latest_ns = ready_until_ns_;
  for (size_t i = first; i-- > 0;) {
    if (!IsBackDated(events_[i])) {
      latest_ns = events_[i].stamp_ns;
      break;
    }
  }
  int64_t& late_events = context_.tallies[reader_->file().id].late_events;
  auto moves_left = static_cast<int64_t>(16 * events_.size());
  bool follows_note = false;
  for (size_t i = first; i < events_.size(); ++i) {
    const Event event = events_[i];
    if (event.stamp_ns >= latest_ns || IsBackDated(event)) {
      latest_ns = std::max(latest_ns, event.stamp_ns);
      continue;
    }
    // Nothing is held back at the end of a growing trace, so there a late event
    // is no defect of the file.
    late_events += event.stamp_ns < ready_until_ns_ && event.is_event() &&
                   growth_ == Growth::kNone;
    // An event and its notes all move, or none of them does.
    if (moves_left <= 0 && !follows_note) {
      continue;
    }
    follows_note = event.is_note();
    size_t place = i;
    for (; place > 0 && Overtakes(event, events_[place - 1]);
         --place, --moves_left) {
      events_[place] = events_[place - 1];
    }
    events_[place] = event;
  }
  if (moves_left <= 0) {
    absl::c_stable_sort(events_, [](const Event& a, const Event& b) {
      return a.stamp_ns < b.stamp_ns;
    });
  }
}

}  // namespace apollo::cyber::perf
