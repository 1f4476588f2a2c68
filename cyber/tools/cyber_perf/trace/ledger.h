#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_LEDGER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_LEDGER_H_

#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/file_tally.h"
#include "cyber/tools/cyber_perf/trace/source_table.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// Keeps the account of one file while it is decoded: its tally, its sources and
// its clock steps. Both decoders use it, so a trace reads the same in either
// format. A line of a .trace file is one that its .data form would have.
class Ledger {
 public:
  // The arguments must outlive the ledger.
  Ledger(const TraceFile& file, bool is_at_start, SourceTable* sources,
         FileTally* tally)
      : file_(file),
        sources_(*sources),
        tally_(*tally),
        shifts_(file),
        past_opening_stamp_(!is_at_start) {}

  // How many lines have been counted.
  int64_t line() const { return line_; }

  // These run for every event, or every kind of event.

  // Returns SourceTable::kNone for a name that has no source yet.
  uint32_t FindSource(EventType type, std::string_view name) const {
    return sources_.Find(type, name);
  }
  // Returns kNone if the process has too many names, and an error if the name
  // is too long.
  absl::StatusOr<uint32_t> FindOrAddSource(EventType type,
                                           std::string_view name);
  // As SourceTable::VariantOf().
  uint32_t VariantOf(uint32_t base, uint64_t writer_id,
                     std::string_view reader) {
    return sources_.VariantOf(base, writer_id, reader);
  }

  // Returns what takes the clock steps out of the event at `offset`. After a
  // greater offset, it returns the same as for that.
  int64_t ShiftAt(uint64_t offset) { return shifts_.At(offset); }
  // Moves a stamp onto the timeline, given what ShiftAt() returned for it.
  int64_t OnTimeline(int64_t stamp_ns, int64_t shift_ns) const {
    return shifts_.OnTimeline(stamp_ns, shift_ns);
  }

  // Each line is counted by one of these five.

  // Returns false for an event without a source, which must be left out.
  bool CountEvent(const Event& event);
  void CountUnknownEvent();
  // The stamp is on the timeline.
  void CountStamp(int64_t stamp_ns);
  void CountBadLine();
  void CountBlankLine() { ++line_; }

  // Counts an event or a cause that has its base source for lack of a variant.
  void CountMissingVariant() { ++tally_.missing_variants; }

  // Counts bytes of a .trace file that gave no events. A missing block has 0.
  void CountDamagedBytes(uint64_t offset, uint64_t size);

  // Names the file and the line that is about to be counted.
  absl::Status AtNextLine(const absl::Status& error) const;

  void Finish(bool ends_within_line);

 private:
  void BeginLine();
  void NoteBadLine(int64_t line);
  void BeginDamage();
  void EndDamage(int64_t stamp_ns);

  const TraceFile& file_;
  SourceTable& sources_;
  FileTally& tally_;
  ShiftTracker shifts_;

  int64_t line_ = 0;
  int64_t previous_ns_ = 0;
  // Whether the last span of the tally's damage awaits its end, and whether
  // damaged bytes are the last that was counted.
  bool is_in_damage_ = false;
  bool follows_damaged_bytes_ = false;
  bool past_opening_stamp_;
  // A later stamp alone on a line closes the file. If anything follows, it was
  // a bad line instead.
  int64_t closing_line_ = 0;
};

inline void Ledger::BeginLine() {
  ++line_;
  follows_damaged_bytes_ = false;
  if (closing_line_ != 0) {
    NoteBadLine(std::exchange(closing_line_, 0));
  }
}

inline bool Ledger::CountEvent(const Event& event) {
  BeginLine();
  ++tally_.events;
  past_opening_stamp_ = true;
  if (!IsBackDated(event)) {
    if (previous_ns_ - event.stamp_ns > tally_.step_back_ns) {
      tally_.step_back_ns = previous_ns_ - event.stamp_ns;
      tally_.step_back_line = line_;
    }
    previous_ns_ = event.stamp_ns;
    if (is_in_damage_) {
      EndDamage(event.stamp_ns);
    }
  }
  if (event.source == SourceTable::kNone) {
    ++(event.type == EventType::TRANS_EVENT ? tally_.excess_channel_events
                                            : tally_.excess_task_events);
    return false;
  }
  return true;
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_LEDGER_H_
