#include "cyber/tools/cyber_perf/trace/ledger.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

absl::StatusOr<uint32_t> Ledger::FindOrAddSource(EventType type,
                                                 std::string_view name) {
  if (const uint32_t known = FindSource(type, name);
      known != SourceTable::kNone) {
    return known;
  }
  absl::StatusOr<uint32_t> added = sources_.Add(type, name);
  return added.ok() ? added : AtNextLine(added.status());
}

void Ledger::CountUnknownEvent() {
  BeginLine();
  ++tally_.events;
  ++tally_.unknown_events;
}

void Ledger::CountStamp(int64_t stamp_ns) {
  // What was damaged may have happened at any time up to the closing.
  if (is_in_damage_) {
    tally_.damage.back().Cover({stamp_ns, stamp_ns});
  }
  BeginLine();
  closing_line_ = std::exchange(past_opening_stamp_, true) ? line_ : 0;
}

void Ledger::CountBadLine() {
  BeginLine();
  NoteBadLine(line_);
}

void Ledger::NoteBadLine(int64_t line) {
  ++tally_.events;
  if (tally_.bad_lines++ == 0) {
    tally_.first_bad_line = line;
  }
  BeginDamage();
}

void Ledger::CountDamagedBytes(uint64_t offset, uint64_t size) {
  if (!std::exchange(follows_damaged_bytes_, true) &&
      tally_.damaged_places++ == 0) {
    tally_.first_damaged_byte = offset;
  }
  tally_.damaged_bytes += size;
  BeginDamage();
}

void Ledger::BeginDamage() {
  if (!std::exchange(is_in_damage_, true) &&
      tally_.damage.size() < FileTally::kMaxDamageSpans) {
    const int64_t since_ns =
        previous_ns_ > 0 ? previous_ns_ : SpanOnTimeline(file_).begin_ns;
    tally_.damage.push_back({since_ns, since_ns});
  }
}

void Ledger::EndDamage(int64_t stamp_ns) {
  is_in_damage_ = false;
  tally_.damage.back().Cover({stamp_ns, stamp_ns});
}

absl::Status Ledger::AtNextLine(const absl::Status& error) const {
  return Error(Printable(file_.path), ":", line_ + 1, ": ", error.message());
}

void Ledger::Finish(bool ends_within_line) {
  tally_.closed = closing_line_ != 0;
  tally_.ends_in_damage = follows_damaged_bytes_ && !tally_.closed;
  tally_.truncated = ends_within_line || tally_.ends_in_damage;
  tally_.read_until_ns = previous_ns_;
}

}  // namespace apollo::cyber::perf
