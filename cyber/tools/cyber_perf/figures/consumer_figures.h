#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CONSUMER_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CONSUMER_FIGURES_H_

#include <cstdint>
#include <map>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/histogram.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/figures/usage_counts.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// What the consumers of one name did, in whichever process.
struct ConsumerCounts {
  int64_t callbacks = 0;
  // These may have been for another message than they are taken to be.
  int64_t guessed_callbacks = 0;
  int64_t skipped = 0;
  int64_t maybe_skipped = 0;
  Histogram queue_time;
  Histogram callback_time;
  WorstSample worst_queue;
  WorstSample worst_callback;
  // Set by Finish(), if it ran no more callbacks while messages kept coming.
  StallSpan stall;
  UsageCounts usage;
};

// The figures of the named readers of one channel. A message counts if it was
// dispatched in the range.
class ConsumerFigures {
 public:
  struct Named {
    ConsumerCounts counts;
    std::vector<int> processes;
  };

  explicit ConsumerFigures(const Scope& scope) : scope_(scope) {}

  void Add(const fact::Callback& callback);
  void Add(const fact::CallbackEnd& end);
  void Add(const fact::Skip& skip);

  // This comes after the facts, and before the figures are read.
  void Finish();
  // Starts the figures anew, but remembers the messages that are waiting.
  void Reset();

  const std::map<absl::string_view, Named>& by_name() const { return by_name_; }

 private:
  // A consumer in one process.
  struct Member {
    ConsumerCounts* counts = nullptr;
    int process = 0;
    // The messages since its last callback's, and when they were dispatched.
    int64_t waiting = 0;
    TimeSpan waiting_span;
  };

  Member& MemberOf(const ConsumerId& id);
  Member& AddMember(const ConsumerId& id);

  const Scope& scope_;
  std::map<absl::string_view, Named> by_name_;
  // This is by the reader's index, and then by the consumer's.
  std::vector<std::vector<Member>> members_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CONSUMER_FIGURES_H_
