#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_PRESENCE_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_PRESENCE_H_

#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/source_table.h"

namespace apollo::cyber::perf {

// Something in a process that has events of its own: a task, one writer of a
// channel, the process's receiving on a channel, or a named reader.
struct Actor {
  enum Kind { kTask, kWriter, kReader };

  static Actor Of(const Event& event, const Source& source);

  bool operator<(const Actor& other) const {
    return std::tie(kind, name, writer_id, reader) <
           std::tie(other.kind, other.name, other.writer_id, other.reader);
  }

  Kind kind;
  std::string_view name;
  uint64_t writer_id;       // It is 0 for all but a writer.
  std::string_view reader;  // It is empty for all but a named reader.
};

// What an actor did in some stretch of the trace, without any pairing.
struct Presence {
  // `range` is the time that matters most. Events must come in their order.
  void Add(const Event& event, TimeSpan range);

  // When it had events, not counting the creation of a task.
  TimeSpan span;
  // These count a channel's messages, and the times that a task came to rest:
  // in all, and before the range.
  int64_t count = 0;
  int64_t count_before = 0;

  // For a channel: its seqs in all of the stretch, and within the range.
  uint64_t lowest_seq = UINT64_MAX;
  uint64_t highest_seq = 0;
  uint64_t lowest_seq_within = UINT64_MAX;
  uint64_t highest_seq_within = 0;
  uint64_t last_seq = 0;

  // For a task: since when it has been woken, running or asleep, or kNoStamp if
  // it is at rest.
  int64_t busy_since_ns = kNoStamp;
  int open_runs = 0;
  // The longest that it took to come to rest.
  int64_t longest_busy_ns = 0;
};

// Gathers the Presence of each actor of one process. Not thread-safe.
class Presences {
 public:
  // The table must outlive this.
  Presences(const SourceTable& sources, TimeSpan range)
      : sources_(sources), range_(range) {}
  Presences(const Presences&) = delete;  // It points into itself.

  // Passes over notes and stops.
  void Add(const Event& event);

  const std::map<Actor, Presence>& by_actor() const { return by_actor_; }
  // Returns null if the actor had no event, or was only created.
  const Presence* Find(const Actor& actor) const;

 private:
  const SourceTable& sources_;
  const TimeSpan range_;
  std::map<Actor, Presence> by_actor_;
  // This has two entries for each source, of which the second is for sends.
  std::vector<Presence*> by_source_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_PRESENCE_H_
