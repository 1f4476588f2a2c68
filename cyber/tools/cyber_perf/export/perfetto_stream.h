#ifndef CYBER_TOOLS_CYBER_PERF_EXPORT_PERFETTO_STREAM_H_
#define CYBER_TOOLS_CYBER_PERF_EXPORT_PERFETTO_STREAM_H_

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/export/perfetto.pb.h"

namespace apollo::cyber::perf {

// Streams tracks, slices and arrows in Perfetto's native format. They may come
// in any order of time.
class PerfettoStream {
 public:
  using TrackId = uint64_t;
  static constexpr TrackId kNoParent = 0;

  // What a slice or an instant shows.
  struct Label {
    std::string name;
    std::vector<std::pair<const char*, int64_t>> arguments = {};
    // An arrow joins the two events that have the same flow.
    std::vector<uint64_t> flows = {};
  };

  explicit PerfettoStream(std::ostream& out) : out_(out) {}

  // Must be called first. Declares stamps to be wall time.
  void Start(int64_t stamp_ns);

  TrackId AddProcess(int pid, const std::string& name);
  TrackId AddTrack(TrackId parent, const std::string& name);

  // The slices of one track must nest: End() closes the latest open one.
  void Begin(TrackId track, int64_t stamp_ns, const Label& label) {
    WriteEvent(perfetto::TrackEvent::TYPE_SLICE_BEGIN, track, stamp_ns, label);
  }
  void End(TrackId track, int64_t stamp_ns) {
    WriteEvent(perfetto::TrackEvent::TYPE_SLICE_END, track, stamp_ns, {});
  }
  void Instant(TrackId track, int64_t stamp_ns, const Label& label) {
    WriteEvent(perfetto::TrackEvent::TYPE_INSTANT, track, stamp_ns, label);
  }

 private:
  perfetto::TracePacket& NewPacket();
  void WritePacket();
  void WriteEvent(perfetto::TrackEvent::Type type, TrackId track,
                  int64_t stamp_ns, const Label& label);

  std::ostream& out_;
  TrackId last_track_ = kNoParent;
  // Each packet is written as a Trace of its own. Protobuf reads a series of
  // messages as one.
  perfetto::Trace trace_;
  std::string bytes_;
};

// Tracks of one name, as many as it takes to keep overlapping slices apart.
class TrackGroup {
 public:
  TrackGroup(PerfettoStream* stream, PerfettoStream::TrackId parent,
             std::string name);

  PerfettoStream::TrackId first() const { return tracks_.front().track; }

  // Returns a track that is free from `begin_ns` on, and takes it until
  // `end_ns`.
  // Returns nothing if 64 are busy.
  std::optional<PerfettoStream::TrackId> Take(int64_t begin_ns, int64_t end_ns);

 private:
  struct Track {
    PerfettoStream::TrackId track;
    int64_t busy_until_ns;
  };

  void AddTrack();

  PerfettoStream* stream_;
  PerfettoStream::TrackId parent_;
  std::string name_;
  std::vector<Track> tracks_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPORT_PERFETTO_STREAM_H_
