#include "cyber/tools/cyber_perf/pairing/excerpt_choice.h"

#include <algorithm>
#include <deque>
#include <future>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

#include "cyber/tools/cyber_perf/base/workers.h"
#include "cyber/tools/cyber_perf/pairing/lives.h"
#include "cyber/tools/cyber_perf/pairing/presence.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/process_stream.h"
#include "cyber/tools/cyber_perf/trace/stamp_search.h"

namespace apollo::cyber::perf {

namespace {

// A message at the edge of the range pairs within one horizon, with an event
// for which others within the next may compete. The wider margin is for
// channels that are slower than that.
constexpr int64_t kMarginsInHorizons[] = {2, 16};

// The times that are read, and the part of the trace that they belong to.
struct Plan {
  // A message that is sent in the range leads to others after it.
  TimeSpan RangeWithAftermath() const {
    return {range.begin_ns, Shifted(range.end_ns, horizon_ns)};
  }

  TimeSpan range;
  TimeSpan excerpt;
  int64_t horizon_ns;
  int64_t margin_ns;
};

// The number of a line, which a warning would give, needs all lines before it.
bool IsFlawless(const FileTally& tally) {
  return tally.status.ok() && !tally.truncated && tally.bad_lines == 0 &&
         tally.late_events == 0 && tally.damaged_places == 0 &&
         tally.unknown_events + tally.missing_variants == 0 &&
         tally.excess_channel_events + tally.excess_task_events == 0 &&
         tally.step_back_ns <= FileTally::kSuspectStepBackNs;
}

// Looks at one process, to tell whether the excerpt shows all of it that
// matters.
class ProcessSurvey {
 public:
  ProcessSurvey(const TraceProcess& process, const Life& life,
                const TracedRecording& recording, const Plan& plan)
      : process_(process), life_(life), recording_(recording), plan_(plan) {}

  // Returns false if more must be read.
  bool Run() {
    const TimeSpan lived = life_.span;
    if (lived.empty() || lived.begin_ns > plan_.excerpt.end_ns ||
        recording_.span.Within(plan_.excerpt).empty()) {
      return true;
    }
    if (life_.is_restarted && life_.absence.end_ns < plan_.excerpt.begin_ns) {
      return SurveyLegacy();
    }
    return absl::c_all_of(
               process_.parts,
               [&](const TraceFile& part) { return IsSound(part); }) &&
           Read(plan_.excerpt, [&](const Event& event) { near_.Add(event); }) &&
           absl::c_all_of(near_.by_actor(),
                          [&](const auto& entry) {
                            return HasItsPast(entry.first, entry.second) &&
                                   HasItsFuture(entry.first, entry.second);
                          }) &&
           (!has_past() || (SurveyStart() && SamplePast()));
  }

  const Presences& near() const { return near_; }
  // If the program ran again before the excerpt, this has what it left to do.
  const Presences& legacy() const { return legacy_; }
  int program() const { return life_.program; }
  // Whether it has events after the excerpt.
  bool lives_on() const { return life_.span.end_ns > plan_.excerpt.end_ns; }
  const std::vector<NamedEvent>& prologue() const { return prologue_; }

 private:
  bool has_past() const { return life_.span.begin_ns < plan_.excerpt.begin_ns; }

  // Returns false if the files have a flaw there.
  template <typename Visit>
  bool Read(TimeSpan span, Visit visit) {
    ReadContext context;
    ProcessStream stream(process_, Growth::kNone, &sources_, &context);
    stream.Confine(span);
    absl::StatusOr<absl::Span<const Event>> events;
    while ((events = stream.Next()).ok() && !events->empty()) {
      absl::c_for_each(*events, visit);
    }
    return events.ok() &&
           absl::c_all_of(context.tallies, [](const auto& entry) {
             return IsFlawless(entry.second);
           });
  }

  // Stock Cyber RT does not note the steps of its clock. And only a count of
  // all its lines tells how much a part lacks that was cut after it was closed.
  bool IsSound(const TraceFile& part) const {
    if (!part.meta) {
      return RisesAround(part, OffsetBefore(part, plan_.range.begin_ns));
    }
    return part.meta->steps_omitted == 0 &&
           (part.closing_ns || !part.meta->written);
  }

  TimeSpan Start() const {
    const int64_t begin_ns = SpanOnTimeline(process_.parts.front()).begin_ns;
    return {0, std::min(Shifted(begin_ns, 2 * plan_.horizon_ns),
                        plan_.excerpt.begin_ns - 1)};
  }

  // Returns whether it was at work for good, rather than only for the start.
  bool HasRhythm(const Actor& actor, const Presence& presence) const {
    const bool goes_on =
        presence.span.end_ns > Start().end_ns - plan_.horizon_ns;
    return (actor.kind != Actor::kTask &&
            presence.count >= Activity::kRhythm) ||
           (goes_on && presence.count > 1);
  }

  bool SurveyLegacy() {
    const auto add = [&](const Event& event) { legacy_.Add(event); };
    const int64_t end_ns = life_.span.end_ns;
    return Read(Start(), add) &&
           Read({std::max(Start().end_ns + 1, end_ns - 2 * plan_.horizon_ns),
                 end_ns},
                add);
  }

  bool HasItsPast(const Actor& actor, const Presence& presence) const {
    if (!has_past()) {
      return true;
    }
    if (actor.kind == Actor::kTask) {
      // The wake-up of a timer that is far behind is recorded as far from its
      // stamp.
      return presence.count_before > 0 &&
             presence.longest_busy_ns <= plan_.margin_ns;
    }
    // A named reader may be far behind the messages that reach its process.
    const Presence* arrivals =
        actor.reader.empty() ? nullptr
                             : near_.Find({Actor::kReader, actor.name, 0, {}});
    // A channel that ends is silent only if it had a rhythm.
    const bool goes_on = presence.span.end_ns > plan_.range.end_ns;
    return presence.count_before >= (goes_on ? 1 : Activity::kRhythm) &&
           (arrivals == nullptr ||
            presence.lowest_seq_within >= arrivals->lowest_seq);
  }

  bool HasItsFuture(const Actor& actor, const Presence& presence) const {
    if (actor.kind == Actor::kTask) {
      return !lives_on() || presence.busy_since_ns == kNoStamp ||
             presence.busy_since_ns > plan_.RangeWithAftermath().end_ns;
    }
    return presence.span.end_ns > plan_.range.end_ns ||
           recording_.span.end_ns <= plan_.excerpt.end_ns;
  }

  // What a process does only as it starts, such as to make its readers or to
  // send a map, goes into the prologue.
  bool SurveyStart() {
    const TimeSpan start = Start();
    Presences first(sources_, start);
    std::vector<Event> events;
    if (!Read(start, [&](const Event& event) {
          first.Add(event);
          if (event.is_event()) {
            events.push_back(event);
          }
        })) {
      return false;
    }
    bool has_idle_ones = false;
    for (const auto& [actor, presence] : first.by_actor()) {
      if (near_.Find(actor) != nullptr) {
        continue;
      }
      has_idle_ones = true;
      if (HasRhythm(actor, presence) || presence.busy_since_ns != kNoStamp) {
        return false;
      }
    }
    std::vector<std::optional<bool>> is_idle(2 * sources_.sources().size());
    for (Event event : events) {
      const Source& source = sources_.sources()[event.source];
      const Actor actor = Actor::Of(event, source);
      std::optional<bool>& idle =
          is_idle[2 * event.source + (actor.kind == Actor::kWriter ? 1 : 0)];
      if (!idle) {
        idle = has_idle_ones && near_.Find(actor) == nullptr;
      }
      if (*idle || (actor.kind == Actor::kTask &&
                    event.step() == SchedPerf::RT_CREATE)) {
        event.role = Role::kEvent;
        prologue_.push_back({event, std::string(source.name), source.writer_id,
                             std::string(source.reader)});
      }
    }
    return true;
  }

  // Each sample lies four times as far back as the one before, so whatever
  // worked for three times as long as it has been quiet since is in one.
  bool SamplePast() {
    const int64_t now_ns = std::min(plan_.excerpt.begin_ns, life_.span.end_ns);
    const int64_t past_ns = now_ns - life_.span.begin_ns - 2 * plan_.horizon_ns;
    const int64_t length_ns = plan_.horizon_ns / 5;
    Presences sampled(sources_, {});
    for (int64_t back_ns = past_ns / 4 * 3; back_ns > 2 * plan_.horizon_ns;
         back_ns /= 4) {
      if (!Read({now_ns - back_ns, now_ns - back_ns + length_ns},
                [&](const Event& event) { sampled.Add(event); })) {
        return false;
      }
    }
    return absl::c_all_of(sampled.by_actor(), [&](const auto& entry) {
      return near_.Find(entry.first) != nullptr;
    });
  }

  const TraceProcess& process_;
  const Life& life_;
  const TracedRecording& recording_;
  const Plan& plan_;
  SourceTable sources_{/*process=*/0};
  Presences near_{sources_, plan_.range};
  Presences legacy_{sources_, {}};
  std::vector<NamedEvent> prologue_;
};

// Returns whether each reader has all messages of the range behind it as the
// excerpt ends, and no channel of a prologue is in use elsewhere.
bool ChannelsAgree(const std::deque<ProcessSurvey>& surveys) {
  absl::flat_hash_map<std::string_view, uint64_t> highest_seqs;
  for (const ProcessSurvey& survey : surveys) {
    for (const auto& [actor, presence] : survey.near().by_actor()) {
      if (actor.kind != Actor::kTask) {
        uint64_t& seq = highest_seqs[actor.name];
        seq = std::max(seq, presence.highest_seq_within);
      }
    }
  }
  return absl::c_all_of(surveys, [&](const ProcessSurvey& survey) {
    const auto is_behind = [&](const auto& entry) {
      return entry.first.kind == Actor::kReader && survey.lives_on() &&
             entry.second.highest_seq < highest_seqs[entry.first.name];
    };
    const auto is_in_use = [&](const NamedEvent& early) {
      return early.event.type == EventType::TRANS_EVENT &&
             highest_seqs.contains(early.name);
    };
    return absl::c_none_of(survey.near().by_actor(), is_behind) &&
           absl::c_none_of(survey.prologue(), is_in_use);
  });
}

// Returns whether each program that was restarted does again what it did
// steadily before. Its writers have new ids.
bool SuccessorsCarryOn(const std::deque<ProcessSurvey>& surveys) {
  const auto key = [](const ProcessSurvey& survey, const Actor& actor) {
    return std::tuple(survey.program(), actor.kind, actor.name, actor.reader);
  };
  std::set<std::tuple<int, Actor::Kind, std::string_view, std::string_view>>
      at_work;
  for (const ProcessSurvey& survey : surveys) {
    for (const auto& [actor, presence] : survey.near().by_actor()) {
      at_work.insert(key(survey, actor));
    }
  }
  return absl::c_all_of(surveys, [&](const ProcessSurvey& survey) {
    return absl::c_all_of(survey.legacy().by_actor(), [&](const auto& entry) {
      return entry.second.count <= 1 ||
             at_work.count(key(survey, entry.first)) > 0;
    });
  });
}

std::optional<Excerpt> Try(const Catalog& catalog, const Lives& lives,
                           const Plan& plan) {
  std::deque<ProcessSurvey> surveys;
  std::vector<std::future<bool>> results;
  Workers workers(lives.processes.size());
  for (size_t i = 0; i < lives.processes.size(); ++i) {
    const Life& life = lives.processes[i];
    ProcessSurvey& survey = surveys.emplace_back(
        catalog.processes()[i], life, lives.recordings[life.recording], plan);
    results.push_back(workers.Start([&survey] { return survey.Run(); }));
  }
  if (!std::all_of(results.begin(), results.end(),
                   [](auto& result) { return result.get(); }) ||
      !ChannelsAgree(surveys) || !SuccessorsCarryOn(surveys)) {
    return std::nullopt;
  }
  Excerpt excerpt = {plan.excerpt, {}};
  for (const ProcessSurvey& survey : surveys) {
    excerpt.prologues.push_back(survey.prologue());
  }
  return excerpt;
}

}  // namespace

std::optional<Excerpt> ChooseExcerpt(const Catalog& catalog, TimeSpan range,
                                     int64_t horizon_ns) {
  const Lives lives(catalog, Growth::kNone);
  const auto recorded_ns = [&](TimeSpan span) {
    int64_t sum_ns = 0;
    for (const TracedRecording& recording : lives.recordings) {
      sum_ns += std::max<int64_t>(recording.span.Within(span).length_ns(), 0);
    }
    return sum_ns;
  };
  const int64_t whole_ns = recorded_ns({0, kMaxStampNs});
  for (const int64_t horizons : kMarginsInHorizons) {
    if (range.empty() || horizon_ns > whole_ns / horizons) {
      break;
    }
    const Plan plan = {range,
                       {Shifted(range.begin_ns, -horizons * horizon_ns),
                        Shifted(range.end_ns, horizons * horizon_ns)},
                       horizon_ns,
                       horizons * horizon_ns};
    // The excerpt is read twice, and the attempt may fail.
    if (const int64_t read_ns = recorded_ns(plan.excerpt);
        read_ns == 0 || read_ns > whole_ns / 2) {
      break;
    }
    if (std::optional<Excerpt> excerpt = Try(catalog, lives, plan)) {
      return excerpt;
    }
  }
  return std::nullopt;
}

}  // namespace apollo::cyber::perf
