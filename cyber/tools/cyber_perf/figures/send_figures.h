#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_SEND_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_SEND_FIGURES_H_

#include <cstdint>
#include <map>
#include <vector>

#include "cyber/tools/cyber_perf/figures/cadence.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/figures/seq_gaps.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// The figures of one channel's sends: their rate, the gaps of each writer, and
// the silences at the two ends of each recording.
class SendFigures {
 public:
  struct Gaps {
    void Add(const Cadence& cadence);

    int64_t count = 0;
    // The longest comes first.
    std::vector<Cadence::Period> longest;
  };

  SendFigures(const Scope& scope, TimeGrid grid)
      : scope_(scope), cadence_(grid) {}

  void Add(const fact::Send& send);

  // This comes after the sends, once the Coverage is complete. A receipt
  // without a send as late as `received_until_ns` shows that some writer lived
  // on.
  void Finish(int64_t received_until_ns);
  void Reset();

  // These three hold for the whole trace, whatever the range.
  bool empty() const { return processes_.empty(); }
  const std::vector<int>& processes() const { return processes_; }
  const SeqGaps& seq_gaps() const { return seq_gaps_; }

  const Cadence& cadence() const { return cadence_; }
  Gaps CountGaps() const;
  // Returns the time from the first send of a recording to its last.
  TimeSpan SpanIn(int recording) const;

  // Each is the longest of its kind. report.proto explains them.
  StallSpan silence() const { return silence_; }
  StallSpan open_period() const { return open_period_; }
  StallSpan late_start() const { return late_start_; }

 private:
  // The first and the last send of a recording.
  struct Ends {
    fact::Send first;
    fact::Send last;
  };
  struct Writer {
    int process = 0;
    Cadence cadence;
    // This is set if another writer began after this one's last send so far.
    TimeSpan until_successor;
  };

  bool IsSeenSinceLastSend(const fact::Send& send, bool is_new) const;
  void AddToWriter(const fact::Send& send, SeqGaps::Place place, bool is_new,
                   bool is_seen);
  void FinishWriter(Writer* writer) const;
  void JudgeStart(const fact::Send& first);
  void JudgeEnd(const fact::Send& last, int64_t received_until_ns);

  const Scope& scope_;
  SeqGaps seq_gaps_;
  Cadence cadence_;
  std::vector<int> processes_;
  // Those of `processes_` that have blind spans.
  std::vector<int> partly_seen_;
  std::vector<Ends> ends_;

  // While the channel has had one writer, `cadence_` serves as that one's.
  std::map<int64_t, Writer> writers_;
  int64_t last_writer_ = 0;
  Gaps gaps_of_forgotten_writers_;

  StallSpan silence_;
  StallSpan open_period_;
  StallSpan late_start_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_SEND_FIGURES_H_
