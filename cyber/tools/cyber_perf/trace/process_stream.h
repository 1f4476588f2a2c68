#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_PROCESS_STREAM_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_PROCESS_STREAM_H_

#include <cstdint>
#include <list>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/excerpt.h"
#include "cyber/tools/cyber_perf/trace/file_reader.h"

namespace apollo::cyber::perf {

// The events of one process, through all its parts, in the order of their
// stamps. Equal stamps keep the order of the file, and a back-dated event keeps
// its place before the run that it belongs to. An event directly follows its
// notes. Not thread-safe.
class ProcessStream {
 public:
  // The arguments must outlive this. Events have their index in `sources`.
  ProcessStream(const TraceProcess& process, Growth growth,
                SourceTable* sources, ReadContext* context)
      : process_(process),
        growth_(growth),
        sources_(*sources),
        context_(*context),
        first_unfinished_(process.parts.begin()) {}

  // Makes it give only `prologue` and the events within `span`, and read little
  // else. Call it before Next(), and only for files that are complete.
  void Confine(TimeSpan span, absl::Span<const NamedEvent> prologue = {});

  // Returns the next few thousand events, or none if there are no more; a
  // growing trace may have some later. They stay valid during and after the
  // next call, until the one after that.
  absl::StatusOr<absl::Span<const Event>> Next();

  // Frees the memory of all events so far. Next() must have returned none.
  void Release();

 private:
  // Appends a block's events, or returns false.
  absl::StatusOr<bool> ReadBlock();
  void DropThoseOutsideSpan(size_t first);
  // Sorts the events from `first` on in among the earlier ones.
  void SortIn(size_t first);

  const TraceProcess& process_;
  const Growth growth_;
  SourceTable& sources_;
  ReadContext& context_;
  std::list<TraceFile>::const_iterator first_unfinished_;
  std::optional<FileReader> reader_;
  std::optional<TimeSpan> span_;
  bool has_entered_span_ = false;
  bool is_past_span_ = false;

  // The first `ready_` have been given out. The others are held back, in case
  // an earlier one follows.
  std::vector<Event> events_;
  std::vector<Event> previous_events_;
  size_t ready_ = 0;
  int64_t ready_until_ns_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_PROCESS_STREAM_H_
