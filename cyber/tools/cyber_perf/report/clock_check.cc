#include "cyber/tools/cyber_perf/report/clock_check.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

ClockCheck::ClockCheck(const Figures& figures, Report* report)
    : coverage_(figures.scope().coverage()) {
  for (const ChannelFigures* channel : figures.ChannelsByName()) {
    for (const ReaderFigures& reader : channel->readers()) {
      for (const int writer : channel->sends().processes()) {
        if (reader.process >= 0) {
          Compare(writer, reader, *report);
        }
      }
    }
  }
  for (const auto& [machines, clocks] : pairs_) {
    *report->add_clock_pairs() = clocks;
  }
}

ClockCheck::MachinePair ClockCheck::MachinesOf(int process, int other) const {
  return std::minmax(coverage_.LifeOf(process).machine,
                     coverage_.LifeOf(other).machine);
}

void ClockCheck::Compare(int writer, const ReaderFigures& reader,
                         const Report& report) {
  const Life& writing = coverage_.LifeOf(writer);
  const Life& reading = coverage_.LifeOf(reader.process);
  if (writing.machine == reading.machine) {
    return;
  }
  const Histogram& latency = reader.counts.latency;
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
  if (is_timed && latency.min() < 0) {
    clocks.set_state(ClockPair::SKEWED);
  } else if (are_known && lacks_sends &&
             coverage_.BlindSpansOf(writer).empty()) {
    clocks.set_state(ClockPair::APART);
  } else if (!are_known || !is_timed) {
    return;
  }
  const MachinePair machines = MachinesOf(writer, reader.process);
  if (const auto known = pairs_.find(machines);
      known == pairs_.end() || known->second.state() < clocks.state()) {
    clocks.set_far_apart(is_distant && clocks.state() != ClockPair::UNCHECKED);
    clocks.set_writer_path(report.processes(writer).path());
    clocks.set_reader_path(report.processes(reader.process).path());
    pairs_[machines] = clocks;
  }
}

const ClockPair* ClockCheck::Disagreement(int process, int other) const {
  const auto found = pairs_.find(MachinesOf(process, other));
  return found != pairs_.end() && found->second.state() != ClockPair::UNCHECKED
             ? &found->second
             : nullptr;
}

bool ClockCheck::HasDisagreement() const {
  return absl::c_any_of(pairs_, [](const auto& entry) {
    return entry.second.state() != ClockPair::UNCHECKED;
  });
}

}  // namespace apollo::cyber::perf
