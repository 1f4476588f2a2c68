#include "cyber/tools/cyber_perf/trace/process_stream.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/stamp_search.h"

namespace apollo::cyber::perf {

namespace {

constexpr int64_t kMaxDisorderNs = FileTally::kSuspectStepBackNs;
constexpr int kEventsThatShowTheEnd = 8;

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

void ProcessStream::Confine(TimeSpan span,
                            absl::Span<const NamedEvent> prologue) {
  span_ = span;
  for (const TraceFile& part : process_.parts) {
    const TimeSpan its = SpanOnTimeline(part);
    FileCursor& cursor = context_.cursors[part.id];
    cursor.finished = its.end_ns < span.begin_ns - kMaxDisorderNs ||
                      its.begin_ns - kMaxDisorderNs > span.end_ns;
    if (!cursor.finished && its.begin_ns < span.begin_ns) {
      cursor.offset = OffsetBefore(part, span.begin_ns);
    }
  }
  for (const auto& [event, name, writer_id, reader] : prologue) {
    uint32_t source = sources_.Find(event.type, name);
    if (source == SourceTable::kNone) {
      source = sources_.Add(event.type, name).value_or(SourceTable::kNone);
    }
    if (source != SourceTable::kNone) {
      source = sources_.VariantOf(source, writer_id, reader);
    }
    if (source != SourceTable::kNone) {
      events_.emplace_back(event).source = source;
    }
  }
}

absl::StatusOr<absl::Span<const Event>> ProcessStream::Next() {
  const bool was_idle = ready_ == 0;
  std::swap(events_, previous_events_);
  events_.assign(previous_events_.begin() + static_cast<ptrdiff_t>(ready_),
                 previous_events_.end());
  bool has_more = true;
  while (has_more && events_.size() < 2 * kReorderEvents) {
    const size_t first = events_.size();
    const absl::StatusOr<bool> read = ReadBlock();
    CYBER_PERF_RETURN_IF_ERROR(read.status());
    has_more = *read;
    if (has_more) {
      DropThoseOutsideSpan(first);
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
  } else if (reader_ && was_idle) {
    // A busy file stays open, so that rotation cannot take it away unread.
    reader_->Close();
  }
  return absl::MakeConstSpan(events_.data(), ready_);
}

void ProcessStream::Release() {
  events_ = std::vector<Event>();
  previous_events_ = std::vector<Event>();
}

absl::StatusOr<bool> ProcessStream::ReadBlock() {
  while (!is_past_span_) {
    if (!reader_) {
      // The parts of a growing trace come and go.
      first_unfinished_ = std::find_if(
          growth_ == Growth::kNone ? first_unfinished_ : process_.parts.begin(),
          process_.parts.end(), [&](const TraceFile& file) {
            return !context_.cursors[file.id].finished;
          });
      if (first_unfinished_ == process_.parts.end()) {
        return false;
      }
      reader_.emplace(*first_unfinished_, &sources_, &context_);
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
  reader_.reset();
  return false;
}

void ProcessStream::DropThoseOutsideSpan(size_t first) {
  if (!span_ || first == events_.size()) {
    return;
  }
  const auto begin = events_.begin() + static_cast<ptrdiff_t>(first);
  // One event may have any stamp, if its caller supplied that.
  is_past_span_ = std::count_if(begin, events_.end(), [&](const Event& event) {
                    return event.is_event() &&
                           event.stamp_ns - kMaxDisorderNs > span_->end_ns;
                  }) > kEventsThatShowTheEnd;
  // A wake-up belongs with its run, however far it is dated back.
  auto kept = begin;
  for (auto event = begin; event != events_.end(); ++event) {
    const bool is_back_dated = event->is_event() && IsBackDated(*event);
    has_entered_span_ |= !is_back_dated && event->stamp_ns >= span_->begin_ns;
    if (span_->Contains(event->stamp_ns) ||
        (is_back_dated && has_entered_span_ &&
         event->stamp_ns < span_->begin_ns)) {
      *kept++ = *event;
    }
  }
  events_.erase(kept, events_.end());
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
  int64_t& late_events = reader_->tally().late_events;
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
