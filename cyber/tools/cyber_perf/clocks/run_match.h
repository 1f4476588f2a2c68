#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_RUN_MATCH_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_RUN_MATCH_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "cyber/tools/cyber_perf/clocks/message_sample.h"

namespace apollo::cyber::perf {

// One message. Each stamp is on its own machine's clock.
struct Crossing {
  int64_t apparent_delay_ns() const { return arrived_ns - sent_ns; }

  int64_t sent_ns;
  int64_t arrived_ns;
};

// Whether receipts repeat the irregularities of some sends. Their own sends
// predict the times between them better than a steady period does, and the
// sends of another run predict them worse. Very steady sends show neither.
struct RhythmTest {
  void Add(const RhythmTest& other) {
    better += other.better;
    worse += other.worse;
  }
  bool confirms() const;
  bool refutes() const;

  int64_t better = 0;
  int64_t worse = 0;
};

// Sends and receipts that have the same seqs, and may be the same messages.
struct RunMatch {
  // Returns nothing if the two have hardly any seqs in common.
  static std::optional<RunMatch> Of(SeqRun sends, SeqRun receipts);

  // Returns whether both lay claim to some of the same receipts.
  bool CompetesWith(const RunMatch& other) const {
    return receipts.begin() < other.receipts.end() &&
           other.receipts.begin() < receipts.end();
  }

  // From the first receipt that has a send to the last.
  SeqRun receipts;
  // These are in the order of time.
  std::vector<Crossing> crossings;
  Crossing fastest;
  RhythmTest rhythm;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_RUN_MATCH_H_
