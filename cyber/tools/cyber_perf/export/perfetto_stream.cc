#include "cyber/tools/cyber_perf/export/perfetto_stream.h"

#include <limits>

namespace apollo::cyber::perf {

namespace {

using perfetto::TrackEvent;

constexpr uint32_t kSequence = 1;
constexpr uint32_t kIncrementalStateCleared = 1;
constexpr uint32_t kRealtimeClock = 1;
constexpr uint32_t kBoottimeClock = 6;  // The clock of stamps that name none.
constexpr size_t kMaxTracks = 64;

}  // namespace

void PerfettoStream::Start(int64_t stamp_ns) {
  perfetto::TracePacket& packet = NewPacket();
  packet.set_sequence_flags(kIncrementalStateCleared);
  for (const uint32_t id : {kRealtimeClock, kBoottimeClock}) {
    auto& clock = *packet.mutable_clock_snapshot()->add_clocks();
    clock.set_clock_id(id);
    clock.set_timestamp(stamp_ns);
  }
  WritePacket();
}

PerfettoStream::TrackId PerfettoStream::AddProcess(int pid,
                                                   const std::string& name) {
  auto& track = *NewPacket().mutable_track_descriptor();
  track.set_uuid(++last_track_);
  track.mutable_process()->set_pid(pid);
  track.mutable_process()->set_process_name(name);
  WritePacket();
  return last_track_;
}

PerfettoStream::TrackId PerfettoStream::AddTrack(TrackId parent,
                                                 const std::string& name) {
  auto& track = *NewPacket().mutable_track_descriptor();
  track.set_uuid(++last_track_);
  track.set_name(name);
  if (parent != kNoParent) {
    track.set_parent_uuid(parent);
  }
  WritePacket();
  return last_track_;
}

perfetto::TracePacket& PerfettoStream::NewPacket() {
  trace_.Clear();
  perfetto::TracePacket& packet = *trace_.add_packet();
  packet.set_trusted_packet_sequence_id(kSequence);
  return packet;
}

void PerfettoStream::WritePacket() {
  trace_.SerializeToString(&bytes_);
  out_ << bytes_;
}

void PerfettoStream::WriteEvent(TrackEvent::Type type, TrackId track,
                                int64_t stamp_ns, const Label& label) {
  perfetto::TracePacket& packet = NewPacket();
  packet.set_timestamp(stamp_ns);
  TrackEvent& event = *packet.mutable_track_event();
  event.set_type(type);
  event.set_track_uuid(track);
  if (!label.name.empty()) {
    event.set_name(label.name);
  }
  for (const auto& [name, value] : label.arguments) {
    TrackEvent::DebugAnnotation& annotation = *event.add_debug_annotations();
    annotation.set_name(name);
    annotation.set_int_value(value);
  }
  for (const uint64_t flow : label.flows) {
    event.add_flow_ids(flow);
  }
  WritePacket();
}

TrackGroup::TrackGroup(PerfettoStream* stream, PerfettoStream::TrackId parent,
                       std::string name)
    : stream_(stream), parent_(parent), name_(std::move(name)) {
  AddTrack();
}

std::optional<PerfettoStream::TrackId> TrackGroup::Take(int64_t begin_ns,
                                                        int64_t end_ns) {
  for (size_t i = 0; i < kMaxTracks; ++i) {
    if (i == tracks_.size()) {
      AddTrack();
    }
    if (tracks_[i].busy_until_ns <= begin_ns) {
      tracks_[i].busy_until_ns = end_ns;
      return tracks_[i].track;
    }
  }
  return std::nullopt;
}

void TrackGroup::AddTrack() {
  tracks_.push_back(
      {stream_->AddTrack(parent_, name_), std::numeric_limits<int64_t>::min()});
}

}  // namespace apollo::cyber::perf
