#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_MERGER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_MERGER_H_

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/file_reader.h"
#include "cyber/tools/cyber_perf/trace/process_stream.h"
#include "cyber/tools/cyber_perf/trace/source_table.h"

namespace apollo::cyber::perf {

struct Batch {
  // The sources that no earlier batch had, in the order of their numbers.
  std::vector<Source> new_sources;
  std::vector<Event> events;
  // Since reading began.
  uint64_t bytes_read = 0;
};

// The events of all processes, in the order of their stamps. A process is not
// opened before its time has come, and is closed at its end.
class Merger {
 public:
  // AlignClocks must have seen the catalog, which must outlive this.
  Merger(Catalog* catalog, Growth growth);

  // Overwrites `batch`. Returns false if no event is left, or after a refusal.
  // In a growing trace, the next call then looks again, and for new processes.
  bool Next(Batch* batch);

  // The limit that the trace passed, and where; or empty.
  const std::string& refusal() const { return context_.refusal; }

 private:
  // A stream, and a stamp that none of its remaining events precedes.
  struct Head {
    int64_t stamp_ns;
    ProcessStream* stream;
  };

  void Start();
  void ReplaceFirst(Head head);

  Catalog& catalog_;
  const Growth growth_;
  ReadContext context_;
  std::deque<ProcessStream> streams_;
  // A min-heap.
  std::vector<Head> heads_;
  bool started_ = false;
  size_t sources_announced_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_MERGER_H_
