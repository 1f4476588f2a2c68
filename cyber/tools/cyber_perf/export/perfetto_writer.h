#ifndef CYBER_TOOLS_CYBER_PERF_EXPORT_PERFETTO_WRITER_H_
#define CYBER_TOOLS_CYBER_PERF_EXPORT_PERFETTO_WRITER_H_

#include <cstdint>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/export/exporter.h"
#include "cyber/tools/cyber_perf/export/perfetto_stream.h"

namespace apollo::cyber::perf {

// Lays a trace out as a Perfetto timeline. Each process has a track for each
// task, pinned processor, thread with timers or spans, named reader, and
// channel that it sends or receives on. An arrow leads from each send to each
// of its receipts, and from each receipt to the sends that name it as a cause.
// Marks, clock steps and blind spans have a track of their own.
class PerfettoWriter : public Exporter {
 public:
  explicit PerfettoWriter(std::ostream& out) : stream_(out) {}

  void WriteHeader(const Report& outline) override;
  void WriteMessage(const MessageRecord& message) override;
  void WriteCallback(const CallbackRecord& callback) override;
  void WriteRun(const RunRecord& run) override;
  // The arrows come with the messages.
  void WriteCause(const CauseRecord&) override {}
  void WriteBlindSpans(const Report& report) override;

 private:
  // A stamp, and the name of the stage that it belongs to.
  using Step = std::pair<int64_t, absl::string_view>;

  struct ProcessTracks {
    PerfettoStream::TrackId track;
    std::map<std::string, TrackGroup> groups;
  };

  static std::vector<Step> Steps(const StageStamps& stamps, StageSet stages);

  TrackGroup& TracksOf(int process, absl::string_view kind,
                       absl::string_view name);

  // Draws a slice from the first step to the last, split at those in between.
  void Draw(TrackGroup& tracks, const std::vector<Step>& steps,
            PerfettoStream::Label label);

  PerfettoStream stream_;
  PerfettoStream::TrackId marks_ = PerfettoStream::kNoParent;
  std::vector<ProcessTracks> processes_;
  uint64_t last_flow_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPORT_PERFETTO_WRITER_H_
