#include "cyber/tools/cyber_perf/figures/send_figures.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxWriters = 256;

StallSpan StallOver(TimeSpan span, int process) {
  return {process, span.begin_ns, std::max<int64_t>(span.length_ns(), 0)};
}

}  // namespace

void SendFigures::Gaps::Add(const Cadence& cadence) {
  count += cadence.CountGaps();
  absl::c_copy(cadence.LongestGaps(), std::back_inserter(longest));
  absl::c_stable_sort(longest, [](const auto& a, const auto& b) {
    return a.length_ns > b.length_ns;
  });
  longest.resize(std::min(longest.size(), Cadence::kMaxGaps));
}

void SendFigures::Add(const fact::Send& send) {
  const int64_t known_writers = seq_gaps_.writers();
  const SeqGaps::Place place = seq_gaps_.Add(
      send.process, {send.writer, send.seq}, scope_.InRange(send.sent_ns));
  bool is_seen = true;
  if (seq_gaps_.writers() > 1 || empty()) {
    const Coverage& coverage = scope_.coverage();
    const bool is_new = place.writer == known_writers;
    if (is_new && !absl::c_linear_search(processes_, send.process)) {
      processes_.push_back(send.process);
      if (!coverage.BlindSpansOf(send.process).empty()) {
        partly_seen_.push_back(send.process);
      }
    }
    if (ends_.empty() || coverage.LifeOf(ends_.back().last.process).recording !=
                             coverage.LifeOf(send.process).recording) {
      ends_.push_back({send, send});
      is_seen = false;
    } else {
      is_seen = IsSeenSinceLastSend(send, is_new);
    }
    if (seq_gaps_.writers() > 1) {
      AddToWriter(send, place, is_new, is_seen);
    }
  }
  cadence_.Add(scope_, send.sent_ns, send.seq, place.follows_on && is_seen);
  ends_.back().last = send;
}

// A writer's next seq shows that it sent nothing in between, but says nothing
// of the other writers.
bool SendFigures::IsSeenSinceLastSend(const fact::Send& send,
                                      bool is_new) const {
  return absl::c_all_of(partly_seen_, [&](int process) {
    return (process == send.process && !is_new) ||
           scope_.coverage().IsSeen(process,
                                    {cadence_.last_ns(), send.sent_ns});
  });
}

void SendFigures::AddToWriter(const fact::Send& send, SeqGaps::Place place,
                              bool is_new, bool is_seen) {
  if (writers_.empty()) {
    writers_[0] = {processes_.front(), cadence_, {}};
  }
  if (const auto last = writers_.find(last_writer_);
      is_new && is_seen && last != writers_.end()) {
    last->second.until_successor = {cadence_.last_ns(), send.sent_ns};
  }
  if (is_new && writers_.size() >= kMaxWriters) {
    const auto idlest =
        absl::c_min_element(writers_, [](const auto& a, const auto& b) {
          return a.second.cadence.last_ns() < b.second.cadence.last_ns();
        });
    FinishWriter(&idlest->second);
    gaps_of_forgotten_writers_.Add(idlest->second.cadence);
    writers_.erase(idlest);
  }
  Writer& writer = writers_[last_writer_ = place.writer];
  writer.cadence.Add(scope_, send.sent_ns, send.seq, place.follows_on);
  writer.process = send.process;
  writer.until_successor = {};
}

// The time that a writer takes to restart is a gap too, and so is its silence
// while its process and the other writers go on.
void SendFigures::FinishWriter(Writer* writer) const {
  const Cadence& cadence = writer->cadence;
  if (writer->until_successor.empty() && cadence.count() >= Activity::kRhythm) {
    const StallSpan stall =
        scope_.FindStall(writer->process, cadence.last_ns(),
                         cadence.periods().max(), cadence_.last_ns());
    writer->until_successor = {stall.since_ns,
                               stall.since_ns + stall.length_ns};
  }
  writer->cadence.OfferSilence(
      std::exchange(writer->until_successor, {}).Within(scope_.range),
      writer->cadence.last_seq());
  writer->cadence.Finish();
}

void SendFigures::Finish(int64_t received_until_ns) {
  for (const auto& [first, last] : ends_) {
    if (!scope_.window) {
      JudgeStart(first);
    }
    JudgeEnd(last, received_until_ns);
  }
  cadence_.Finish();
  for (auto& [number, writer] : writers_) {
    FinishWriter(&writer);
  }
}

void SendFigures::JudgeStart(const fact::Send& first) {
  const TracedRecording& recording =
      scope_.coverage().RecordingOf(first.process);
  const TimeSpan wait =
      TimeSpan{recording.first_event_ns, first.sent_ns}.Within(scope_.range);
  // Programs take longer to start than to stop.
  if (cadence_.periods().count() > 0 &&
      wait.length_ns() - cadence_.LongPeriodNs() > 2 * recording.moment_ns &&
      scope_.coverage().IsWhole(first.process, wait)) {
    late_start_.Offer(StallOver(wait, first.process));
  }
}

void SendFigures::JudgeEnd(const fact::Send& last, int64_t received_until_ns) {
  const Coverage& coverage = scope_.coverage();
  const TracedRecording& recording = coverage.RecordingOf(last.process);
  const bool has_rhythm = last.id.number + 1 >= Activity::kRhythm;
  const StallSpan stall =
      has_rhythm ? scope_.FindStall(last.process, last.sent_ns,
                                    std::max(cadence_.periods().max(),
                                             cadence_.LongPeriodNs()))
                 : StallSpan();
  silence_.Offer(stall);

  TimeSpan quiet = {last.sent_ns, recording.span.end_ns};
  const Life& life = coverage.LifeOf(last.process);
  const bool has_outlived_trace =
      !life.HasKnownEnd() &&
      received_until_ns - last.sent_ns > scope_.pairing.horizon_ns;
  const bool is_silent =
      !scope_.window && !has_outlived_trace &&
      quiet.length_ns() - cadence_.LongPeriodNs() > recording.moment_ns &&
      absl::c_all_of(processes_, [&](int process) {
        return coverage.IsWhole(process, quiet);
      });
  if (!is_silent) {
    quiet.end_ns = last.sent_ns + stall.length_ns;
  }
  quiet = quiet.Within(scope_.range);
  const bool has_ended = is_silent && coverage.EndedEarly(last.process);
  if (has_ended && has_rhythm) {
    silence_.Offer(StallOver(quiet, last.process));
  }
  // While its process lives, a channel may merely have done its work.
  if (has_ended && has_rhythm && life.ending != Ending::kUnknown) {
    cadence_.OfferSilence(quiet, last.seq);
  } else if (quiet.length_ns() > cadence_.LongPeriodNs()) {
    open_period_.Offer(StallOver(quiet, last.process));
  }
}

TimeSpan SendFigures::SpanIn(int recording) const {
  for (const auto& [first, last] : ends_) {
    if (scope_.coverage().LifeOf(first.process).recording == recording) {
      return {first.sent_ns, last.sent_ns};
    }
  }
  return {};
}

SendFigures::Gaps SendFigures::CountGaps() const {
  Gaps gaps = gaps_of_forgotten_writers_;
  if (writers_.empty()) {
    gaps.Add(cadence_);
  }
  for (const auto& [number, writer] : writers_) {
    gaps.Add(writer.cadence);
  }
  return gaps;
}

void SendFigures::Reset() {
  seq_gaps_.ResetSkipped();
  cadence_.Reset();
  for (auto& [number, writer] : writers_) {
    writer.cadence.Reset();
  }
  gaps_of_forgotten_writers_ = {};
  silence_ = open_period_ = late_start_ = {};
}

}  // namespace apollo::cyber::perf
