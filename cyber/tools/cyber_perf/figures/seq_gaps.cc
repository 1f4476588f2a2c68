#include "cyber/tools/cyber_perf/figures/seq_gaps.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxWriters = 256;
constexpr size_t kMaxHoles = 16;

// Threads that share a writer overtake each other by fewer sends than this.
constexpr uint64_t kMaxOvertaken = 16;

}  // namespace

SeqGaps::Place SeqGaps::AddIrregular(Origin origin, uint64_t seq, bool counts) {
  const auto hole = absl::c_find_if(holes_, [&](const Hole& known) {
    return known.origin == origin && seq >= known.first_seq &&
           seq <= known.last_seq;
  });
  if (hole != holes_.end()) {
    // Either this send was overtaken, or the hole lay between two writers that
    // were both under way when the trace began.
    const bool two_writers =
        seq == hole->first_seq && hole->last_seq - seq >= kMaxOvertaken;
    const int64_t found =
        two_writers ? hole->missing : std::min<int64_t>(hole->missing, 1);
    skipped_ -= found;
    hole->missing -= found;
    if (two_writers) {
      holes_.erase(hole);
      return Begin(origin, seq);
    }
    return {hole->writer, true};
  }

  Writer* nearest = nullptr;
  for (Writer& writer : writers_) {
    if (writer.origin == origin && writer.last_seq < seq &&
        (nearest == nullptr || writer.last_seq > nearest->last_seq)) {
      nearest = &writer;
    }
  }
  if (nearest == nullptr) {
    return Begin(origin, seq);
  }
  const int64_t missing =
      counts ? static_cast<int64_t>(std::min<uint64_t>(
                   seq - nearest->last_seq - 1, INT64_MAX - skipped_))
             : 0;
  if (holes_.size() == kMaxHoles) {
    holes_.erase(holes_.begin());
  }
  holes_.push_back(
      {origin, nearest->last_seq + 1, seq - 1, missing, nearest->number});
  skipped_ += missing;
  *nearest = {origin, seq, ++uses_, nearest->number};
  return {nearest->number, false};
}

SeqGaps::Place SeqGaps::Begin(Origin origin, uint64_t seq) {
  if (writers_.size() == kMaxWriters) {
    writers_.erase(
        absl::c_min_element(writers_, [](const Writer& a, const Writer& b) {
          return a.last_use < b.last_use;
        }));
  }
  writers_.push_back({origin, seq, ++uses_, writers_begun_});
  return {writers_begun_++, true};
}

void SeqGaps::ResetSkipped() {
  skipped_ = 0;
  for (Hole& hole : holes_) {
    hole.missing = 0;
  }
}

}  // namespace apollo::cyber::perf
