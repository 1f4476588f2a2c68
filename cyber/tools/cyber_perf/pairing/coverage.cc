#include "cyber/tools/cyber_perf/pairing/coverage.h"

#include <algorithm>
#include <utility>

#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

// Lists the blind spans of one process.
class BlindSpanFinder {
 public:
  BlindSpanFinder(const Life& life, const TracedRecording& recording,
                  std::vector<fact::BlindSpan>* spans)
      : life_(life), recording_(recording), spans_(*spans) {}

  void AddWhatMetaFilesTell(const TraceProcess& process, Growth growth) {
    const TraceFile* previous = nullptr;
    for (const TraceFile& part : process.parts) {
      if (!part.meta_status.ok() && !part.meta) {
        Add(fact::BlindSpan::kUnusableMeta, SpanOf(part));
      } else if (part.meta && part.has_stamps) {
        AddPartsMissingBefore(part, std::exchange(previous, &part), growth);
        AddListedSpans(part, &part == &process.parts.back());
      }
    }
    if (previous != nullptr && previous->meta->continued &&
        growth == Growth::kNone) {
      Add(fact::BlindSpan::kMissingParts,
          RestAfter(SpanOf(*previous).end_ns, SpanOf(*previous).length_ns()));
    }
  }

  void AddDefectsOfArchives(const TraceProcess& process) {
    for (auto part = process.parts.begin(); part != process.parts.end();
         ++part) {
      if (!part->archive_defect) {
        continue;
      }
      const auto next = std::next(part);
      const TimeSpan read = SpanOf(*part);
      TimeSpan span = next != process.parts.end()
                          ? TimeSpan{read.end_ns, SpanOf(*next).begin_ns}
                          : RestAfter(read.end_ns, recording_.moment_ns);
      // If no event is missing, it is the checksum of them all that is.
      if (!part->archive_defect->is_cut || part->closing_ns) {
        span.Cover(read);
      }
      Add(fact::BlindSpan::kDamaged, span);
    }
  }

  void AddDamage(const TraceFile& part, const FileTally& tally,
                 const TraceFile* next) {
    const std::optional<int64_t> written =
        part.meta && tally.read_from_start_to_end ? part.meta->written
                                                  : std::nullopt;
    const int64_t good_lines = tally.events - tally.bad_lines;
    // Bad lines hide nothing if every event that was written is there too.
    if (written && *written <= good_lines && tally.status.ok()) {
      return;
    }
    for (const TimeSpan& span : tally.damage) {
      Add(fact::BlindSpan::kDamaged, span);
    }
    // The missing end of an archive has its span already.
    if (part.archive_defect && tally.status.ok()) {
      return;
    }
    const bool lacks_lines = written > tally.events;
    // A program that is killed at the end often leaves half a line.
    const bool is_cut = lacks_lines ? !tally.closed
                                    : tally.truncated &&
                                          life_.ending == Ending::kUnknown &&
                                          life_.ends_before_recording;
    if (!tally.status.ok() || is_cut || tally.ends_in_damage) {
      const int64_t cut_ns =
          std::max(tally.read_until_ns, SpanOf(part).begin_ns);
      Add(fact::BlindSpan::kDamaged,
          next != nullptr ? TimeSpan{cut_ns, SpanOf(*next).begin_ns}
                          : RestAfter(cut_ns, recording_.moment_ns));
    } else if (lacks_lines && tally.damage.empty()) {
      Add(fact::BlindSpan::kDamaged, SpanOf(part));
    }
  }

  void AddDisorder(const TraceFile& part, const FileTally& tally) {
    if (tally.step_back_ns > FileTally::kSuspectStepBackNs ||
        tally.late_events > 0) {
      Add(fact::BlindSpan::kDisorder, SpanOf(part));
    }
  }

  void Add(fact::BlindSpan::Cause cause, TimeSpan span) {
    spans_.push_back(
        {cause, {span.begin_ns, std::max(span.begin_ns, span.end_ns)}});
  }

 private:
  static TimeSpan SpanOf(const TraceFile& part) { return SpanOnTimeline(part); }

  // A trace that is known to lack its end is blind until the recording's. If it
  // was the last to end, only a guess says for how long it went on.
  TimeSpan RestAfter(int64_t since_ns, int64_t guess_ns) const {
    return {since_ns, life_.ends_before_recording
                          ? recording_.span.end_ns
                          : Shifted(since_ns, guess_ns)};
  }

  void AddPartsMissingBefore(const TraceFile& part, const TraceFile* previous,
                             Growth growth) {
    const TimeSpan span = SpanOf(part);
    if (previous != nullptr) {
      if (part.meta->part - previous->meta->part > 1) {
        Add(fact::BlindSpan::kMissingParts,
            {SpanOf(*previous).end_ns + 1,
             EarlyStampOnTimeline(part, part.first_event_ns) - 1});
      }
    } else if (part.meta->part > 0 && growth == Growth::kNone) {
      // Failing a stamp of its start, it is taken to have begun with its
      // recording, or one part's length earlier.
      const int64_t begin_ns =
          life_.span.begin_ns < span.begin_ns ? life_.span.begin_ns
          : span.begin_ns - recording_.span.begin_ns > recording_.moment_ns
              ? recording_.span.begin_ns
              : Shifted(span.begin_ns, -span.length_ns() - 1);
      Add(fact::BlindSpan::kMissingParts, {begin_ns, span.begin_ns - 1});
    }
  }

  void AddListedSpans(const TraceFile& part, bool is_last) {
    const Meta& meta = *part.meta;
    const auto on_timeline = [&](TimeSpan stamps) {
      TimeSpan span = StampOnTimeline(part, stamps.begin_ns);
      span.Cover(StampOnTimeline(part, stamps.end_ns));
      return span;
    };
    for (const TimeSpan& drop : meta.drops) {
      Add(fact::BlindSpan::kDropped, on_timeline(drop));
    }
    if (meta.dropped > 0 && meta.drops.empty()) {
      Add(fact::BlindSpan::kDropped, SpanOf(part));
    }
    for (const TimeSpan& pause : meta.pauses) {
      TimeSpan span = on_timeline(pause);
      if (pause.end_ns == kMaxStampNs) {
        span.end_ns = part.closing_ns
                          ? StampOnTimeline(part, *part.closing_ns).end_ns
                          : recording_.span.end_ns;
        // To switch recording off is one way of stopping with the others.
        if (is_last &&
            recording_.span.end_ns - span.begin_ns <= recording_.moment_ns) {
          continue;
        }
      }
      Add(fact::BlindSpan::kPaused, span);
    }
    if (meta.steps_omitted > 0) {
      Add(fact::BlindSpan::kUnlistedSteps, SpanOf(part));
    }
  }

  const Life& life_;
  const TracedRecording& recording_;
  std::vector<fact::BlindSpan>& spans_;
};

// A trace that was not closed may belong to a process that was merely idle.
bool HasEndedEarly(const Life& life, const TracedRecording& recording,
                   const Activity& activity) {
  const bool broke_its_rhythm =
      activity.events >= Activity::kRhythm &&
      (recording.span.end_ns - life.span.end_ns) / 2 >=
          activity.longest_quiet_ns;
  switch (life.ending) {
    case Ending::kExited:
    case Ending::kRecovered:
      return life.ends_before_recording;
    case Ending::kUnclosed:
      return life.ends_before_recording &&
             (recording.ends_in_order || life.is_restarted || broke_its_rhythm);
    case Ending::kUnknown:
      break;
  }
  return life.ends_before_recording && broke_its_rhythm;
}

}  // namespace

Coverage::Coverage(const Catalog& catalog, Growth growth)
    : lives_(catalog, growth), views_(lives_.processes.size()) {
  for (int process = 0; process < process_count(); ++process) {
    View& view = views_[process];
    BlindSpanFinder finder(LifeOf(process), RecordingOf(process), &view.spans);
    finder.AddWhatMetaFilesTell(catalog.processes()[process], growth);
    finder.AddDefectsOfArchives(catalog.processes()[process]);
    view.IndexSpans();
  }
}

void Coverage::View::IndexSpans() {
  std::vector<TimeSpan> unrecorded_spans;
  std::vector<TimeSpan> all_spans;
  for (const fact::BlindSpan& blind : spans) {
    all_spans.push_back(blind.span);
    if (blind.IsUnrecorded()) {
      unrecorded_spans.push_back(blind.span);
    }
  }
  unrecorded = SpanSet(std::move(unrecorded_spans));
  doubtful = SpanSet(std::move(all_spans));
}

void Coverage::AddWhatWasRead(const Merger& merger, const EventExtent& events) {
  for (int process = 0; process < process_count(); ++process) {
    const Life& life = LifeOf(process);
    View& view = views_[process];
    BlindSpanFinder finder(life, RecordingOf(process), &view.spans);
    const auto& parts = merger.catalog().processes()[process].parts;
    for (auto part = parts.begin(); part != parts.end(); ++part) {
      const FileTally tally = merger.TallyOf(*part);
      const auto next = std::next(part);
      finder.AddDamage(*part, tally, next != parts.end() ? &*next : nullptr);
      finder.AddDisorder(*part, tally);
    }
    // A death is left out of the index, since the silence after it is real.
    view.IndexSpans();
    // If the end of its trace is gone, the process may have lived on.
    const bool end_is_unseen =
        life.ending == Ending::kUnknown &&
        absl::c_any_of(view.spans, [&](const fact::BlindSpan& blind) {
          return blind.span.end_ns > life.span.end_ns;
        });
    view.ended_early =
        !end_is_unseen &&
        HasEndedEarly(life, RecordingOf(process), events.Of(process));
    if (view.ended_early && life.HasDied()) {
      finder.Add(fact::BlindSpan::kDeath,
                 {life.span.end_ns, life.absence.end_ns});
    }
  }
}

int64_t Coverage::SeenNs(int process, TimeSpan span) const {
  return span.empty()
             ? 0
             : span.length_ns() - views_[process].unrecorded.LengthWithin(span);
}

}  // namespace apollo::cyber::perf
