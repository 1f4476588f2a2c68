#include "cyber/tools/cyber_perf/report/clock_check.h"

#include <algorithm>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/report/clock_fields.h"

namespace apollo::cyber::perf {

namespace {

ClockRelation Weaker(const ClockRelation& a, const ClockRelation& b) {
  return {std::max(a.tie, b.tie),
          a.uncertainty_ns && b.uncertainty_ns
              ? std::max(a.uncertainty_ns, b.uncertainty_ns)
              : std::nullopt};
}

bool IsMoved(const MachineClock* clock) {
  return clock != nullptr && !clock->offsets.empty();
}

}  // namespace

ClockCheck::ClockCheck(const Catalog& catalog, const Figures& figures,
                       Report* report)
    : catalog_(catalog),
      coverage_(figures.scope().coverage()),
      covered_(figures.scope().Covered()) {
  FindMixedRecordings();
  for (const ChannelFigures* channel : figures.ChannelsByName()) {
    for (const ReaderFigures& reader : channel->readers()) {
      for (const int writer : channel->sends().processes()) {
        if (reader.process >= 0) {
          Compare(writer, channel->sends(), reader, *report);
        }
      }
    }
  }
  for (auto& [machines, clocks] : pairs_) {
    const ClockRelation& relation = relations_[machines];
    clocks.set_tie(FieldOf(relation.tie));
    if (relation.uncertainty_ns && clocks.state() == ClockPair::UNCHECKED) {
      clocks.set_uncertainty_ns(*relation.uncertainty_ns);
    }
    *report->add_clock_pairs() = clocks;
  }
}

ClockCheck::MachinePair ClockCheck::MachinesOf(int process, int other) const {
  return std::minmax(coverage_.LifeOf(process).machine,
                     coverage_.LifeOf(other).machine);
}

const MachineClock* ClockCheck::ClockOf(int process) const {
  return catalog_.processes()[process].parts.front().clock.get();
}

void ClockCheck::FindMixedRecordings() {
  std::map<int, int> firsts;
  for (int process = 0; process < coverage_.process_count(); ++process) {
    const Life& life = coverage_.LifeOf(process);
    if (!life.HasMeta()) {
      continue;
    }
    const int first = firsts.emplace(life.recording, process).first->second;
    if (life.machine != coverage_.LifeOf(first).machine &&
        (IsMoved(ClockOf(first)) || IsMoved(ClockOf(process)) ||
         RelationOf(first, process, nullptr).tie != ClockTie::kGiven)) {
      mixed_recordings_.insert(life.recording);
    }
  }
}

ClockRelation ClockCheck::RelationOf(int process, int other,
                                     const SendFigures* sends) const {
  const Life& first = coverage_.LifeOf(process);
  const Life& second = coverage_.LifeOf(other);
  if (first.machine == second.machine) {
    return {};
  }
  if (ClockOf(process) != nullptr && ClockOf(other) != nullptr) {
    TimeSpan shared = first.span.Within(second.span).Within(covered_);
    if (sends != nullptr && !sends->SpanIn(first.recording).empty()) {
      shared = shared.Within(sends->SpanIn(first.recording));
    }
    // If the two never lived together, a message bridged the time between them.
    return Relate(*ClockOf(process), *ClockOf(other),
                  {std::min(shared.begin_ns, shared.end_ns),
                   std::max(shared.begin_ns, shared.end_ns)});
  }
  // A process without a .meta file is taken to have the reference's time. But
  // where there are several clocks, it may have read any of them.
  const bool is_unknown = (first.HasMeta() && second.HasMeta()) ||
                          mixed_recordings_.count(first.recording) > 0 ||
                          mixed_recordings_.count(second.recording) > 0;
  return is_unknown ? ClockRelation{ClockTie::kUnknown, std::nullopt}
                    : ClockRelation();
}

ClockRelation ClockCheck::Between(const std::vector<int>& processes,
                                  const std::vector<int>& others,
                                  const SendFigures* sends) const {
  ClockRelation weakest;
  for (const int process : processes) {
    for (const int other : others) {
      if (coverage_.LifeOf(process).recording ==
          coverage_.LifeOf(other).recording) {
        weakest = Weaker(weakest, RelationOf(process, other, sends));
      }
    }
  }
  return weakest;
}

void ClockCheck::Compare(int writer, const SendFigures& sends,
                         const ReaderFigures& reader, const Report& report) {
  const Life& writing = coverage_.LifeOf(writer);
  const Life& reading = coverage_.LifeOf(reader.process);
  if (writing.machine == reading.machine) {
    return;
  }
  const Histogram& latency = reader.counts.latency;
  const ClockRelation relation = RelationOf(writer, reader.process, &sends);
  const bool are_known = writing.HasMeta() && reading.HasMeta();
  const bool is_timed =
      latency.count() > 0 && writing.recording == reading.recording;
  const bool lacks_sends =
      reader.IsNeverPaired() ||
      reader.counts.unexplained * 2 > reader.counts.received;
  const bool is_distant =
      lacks_sends ||
      -latency.min() > coverage_.RecordingOf(writer).moment_ns / 2;
  has_distant_clock_ |= is_distant;

  ClockPair clocks;
  // Lined-up clocks go by a sample, which may lack the very fastest message.
  if (is_timed && latency.min() < 0 &&
      (relation.tie != ClockTie::kLinedUp || is_distant)) {
    clocks.set_state(ClockPair::SKEWED);
  } else if (are_known && lacks_sends &&
             coverage_.BlindSpansOf(writer).empty()) {
    clocks.set_state(ClockPair::APART);
  } else if (!is_timed || (!are_known && relation.uncertainty_ns)) {
    return;
  }
  const MachinePair machines = MachinesOf(writer, reader.process);
  relations_[machines] = Weaker(relations_[machines], relation);
  if (const auto known = pairs_.find(machines);
      known == pairs_.end() || known->second.state() < clocks.state()) {
    clocks.set_far_apart(is_distant && clocks.state() != ClockPair::UNCHECKED);
    clocks.set_writer_path(report.processes(writer).path());
    clocks.set_reader_path(report.processes(reader.process).path());
    pairs_[machines] = clocks;
  }
}

const ClockPair* ClockCheck::PairOf(int process, int other) const {
  const auto found = pairs_.find(MachinesOf(process, other));
  return found != pairs_.end() ? &found->second : nullptr;
}

bool ClockCheck::HasDisagreement() const {
  return absl::c_any_of(pairs_, [](const auto& entry) {
    return entry.second.state() != ClockPair::UNCHECKED;
  });
}

}  // namespace apollo::cyber::perf
