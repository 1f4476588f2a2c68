#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_PROCESS_STREAM_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_PROCESS_STREAM_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/file_reader.h"

namespace apollo::cyber::perf {

// The events of one process, through all its parts, in the order of their
// stamps. Equal stamps keep the order of the file, and a back-dated event keeps
// its place before the run that it belongs to. An event directly follows its
// notes.
class ProcessStream {
 public:
  ProcessStream(const TraceProcess& process, int index, Growth growth,
                ReadContext* context)
      : process_(process), index_(index), growth_(growth), context_(*context) {}

  // Reads on once the stream is empty. If it stays empty, there are no more
  // events; a growing trace may have some later.
  absl::Status Refill();

  bool empty() const { return taken_ == ready_; }
  const Event& front() const { return events_[taken_]; }
  const Event& Take() {
    // The CPU's own prefetcher cannot follow dozens of streams at once.
    __builtin_prefetch(&events_[std::min(taken_ + 16, ready_ - 1)]);
    return events_[taken_++];
  }

 private:
  // Appends a block's events, or returns false.
  absl::StatusOr<bool> ReadBlock();
  // Sorts the events from `first` on in among the earlier ones.
  void SortIn(size_t first);

  const TraceProcess& process_;
  const int index_;
  const Growth growth_;
  ReadContext& context_;
  std::optional<FileReader> reader_;

  // The first `ready_` may be taken. The others are held back, in case an
  // earlier one follows.
  std::vector<Event> events_;
  size_t ready_ = 0;
  size_t taken_ = 0;
  int64_t ready_until_ns_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_PROCESS_STREAM_H_
