#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_MERGER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_MERGER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "absl/status/status.h"

#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/file_reader.h"
#include "cyber/tools/cyber_perf/trace/process_stream.h"
#include "cyber/tools/cyber_perf/trace/source_table.h"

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

// Gives the events of all processes in the order of their stamps. A process's
// files are open only while the merge is within their time. Not thread-safe.
class Merger {
 public:
  // The catalog must outlive this. Align its clocks before the first Next().
  Merger(const Catalog& catalog, Growth growth)
      : catalog_(catalog), growth_(growth) {}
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
  FileTally TallyOf(const TraceFile& file) const;
  // Frees what is kept on a finished file that is about to leave the catalog.
  void Forget(const TraceFile& file);

 private:
  // A stream, and a stamp that none of its remaining events precedes.
  struct Head {
    int64_t stamp_ns;
    ProcessStream* stream;
  };

  void Start();
  void ReplaceFirst(Head head);

  const Catalog& catalog_;
  const Growth growth_;
  ReadContext context_;
  std::deque<ProcessStream> streams_;
  // This is a min-heap.
  std::vector<Head> heads_;
  bool started_ = false;
  bool may_have_stops_ = false;
  size_t sources_announced_ = 0;
};

// Hands each of the merger's batches to `consume`, on the calling thread, while
// a second thread reads the next few. Returns the merger's error, if any.
absl::Status ReadAhead(Merger* merger,
                       const std::function<void(const Batch&)>& consume);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_MERGER_H_
