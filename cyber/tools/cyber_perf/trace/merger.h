#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_MERGER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_MERGER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/base/workers.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/excerpt.h"
#include "cyber/tools/cyber_perf/trace/file_reader.h"
#include "cyber/tools/cyber_perf/trace/process_stream.h"
#include "cyber/tools/cyber_perf/trace/source_registry.h"

namespace apollo::cyber::perf {

struct Batch {
  // The sources that no earlier batch had, in the order of their indexes.
  std::vector<Source> new_sources;
  std::vector<Event> events;
  // This counts from when reading began.
  uint64_t bytes_read = 0;
  // It is false while all files are text.
  bool may_have_stops = false;
};

// Gives the events of all processes in the order of their stamps. Complete
// files are decoded ahead on all cores, each process's on one at a time, and
// the result does not depend on their timing. A process's files are open only
// while the merge is within their time. Not thread-safe.
class Merger {
 public:
  // The catalog must outlive this, and so must the excerpt if there is one.
  // Align the clocks before the first Next().
  Merger(const Catalog& catalog, Growth growth,
         const Excerpt* excerpt = nullptr);
  Merger(const Merger&) = delete;  // Its members refer to one another.

  // Overwrites `batch`, which has no events if none are left. In a growing
  // trace, the next call then looks again, and also for new processes. If the
  // trace passes a limit, the error says which and where; do not call it again.
  absl::Status Next(Batch* batch);

  const Catalog& catalog() const { return catalog_; }
  // A cursor may be moved until the first Next().
  FileCursor& CursorOf(const TraceFile& file) {
    return context_.cursors[file.id];
  }
  // Call it only after a batch without events. Of a file that an excerpt covers
  // in part or not at all, it has the count of events from the .meta file.
  FileTally TallyOf(const TraceFile& file) const;
  // Frees what is kept on a finished file that is about to leave the catalog.
  void Forget(const TraceFile& file);

 private:
  // The events of one process, on their way into the merge.
  struct Input {
    Input(const TraceProcess& traced, int index, Growth growth,
          ReadContext* context)
        : process(traced),
          sources(index),
          stream(traced, growth, &sources, context) {}

    const Event* next = nullptr;
    const Event* end = nullptr;
    // For each of `sources`, its index in the registry.
    std::vector<uint32_t> indexes;

    const TraceProcess& process;
    // These two belong to another thread while `upcoming` is valid.
    SourceTable sources;
    ProcessStream stream;
    std::future<absl::StatusOr<absl::Span<const Event>>> upcoming;
  };

  // An input, and a stamp that none of its remaining events precedes.
  struct Head {
    int64_t stamp_ns;
    Input* input;
  };

  void Start();
  void DecodeAhead(Input* input);
  absl::Status Refill(Input* input);
  void ReplaceFirst(Head head);

  const Catalog& catalog_;
  const Growth growth_;
  const Excerpt* const excerpt_;
  ReadContext context_;
  SourceRegistry registry_;
  std::deque<Input> inputs_;
  // This is a min-heap.
  std::vector<Head> heads_;
  bool started_ = false;
  bool may_have_stops_ = false;
  size_t sources_announced_ = 0;
  // It comes last, so that its jobs end before what they use is destroyed.
  Workers decoders_;
};

// Hands each of the merger's batches to `consume`, on the calling thread, while
// a second thread merges the next few. Returns the merger's error, if any.
absl::Status ReadAhead(Merger* merger,
                       const std::function<void(const Batch&)>& consume);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_MERGER_H_
