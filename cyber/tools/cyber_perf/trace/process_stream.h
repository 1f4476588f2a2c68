#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_PROCESS_STREAM_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_PROCESS_STREAM_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/file_reader.h"

namespace apollo::cyber::perf {

enum class Growth {
  kNone,     // The files are complete.
  kPossible  // The last part of each process may grow, and others may follow.
};

// The events of one process, through all its parts, in the order of their
// stamps. Equal stamps keep the order of the file, and a back-dated event keeps
// its place before the run that it belongs to.
class ProcessStream {
 public:
  ProcessStream(TraceProcess* process, int index, Growth growth,
                ReadContext* context);

  // Replaces the events on offer with the next. Returns false if there are
  // none; a growing trace may have more later.
  bool Advance();

  // Of the events on offer.
  bool empty() const { return taken_ == offered_; }
  const Event& front() const { return events_[taken_]; }
  const Event& Take() {
    // The processor cannot foresee the reads from dozens of streams at once.
    __builtin_prefetch(&events_[std::min(taken_ + 16, offered_ - 1)]);
    return events_[taken_++];
  }

 private:
  // Appends a block's events, or returns false.
  bool ReadMore();
  // Sorts the events from `first` on in among the earlier ones.
  void SortIn(size_t first);

  TraceProcess& process_;
  const int index_;
  const Growth growth_;
  ReadContext& context_;

  TraceFile* part_ = nullptr;
  std::optional<FileReader> reader_;

  // Those on offer, then those held back in case an earlier one follows.
  std::vector<Event> events_;
  size_t offered_ = 0;
  size_t taken_ = 0;
  int64_t offered_until_ns_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_PROCESS_STREAM_H_
