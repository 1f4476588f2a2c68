#include "cyber/tools/cyber_perf/simulation/formats.h"

#include <cstdint>

#include "absl/strings/str_cat.h"

#include "cyber/event/format/compact_encoder.h"

namespace apollo::cyber::perf::simulation {

namespace {

class Text : public Format {
 public:
  const char* Extension() const override { return ".data"; }
  Nanos BatchTime() const override { return 0; }

  std::string Opening(Nanos stamp) const override {
    return absl::StrCat(stamp, "\n");
  }
  std::string Closing(Nanos stamp) const override { return Opening(stamp); }

  std::string Encode(const std::vector<Event>& batch, Nanos offset) override {
    std::string lines;
    for (const Event& event : batch) {
      absl::StrAppend(&lines, event.kind, "\t", event.id, "\t", event.name,
                      "\t", event.number, "\t");
      if (event.kind == Event::kTransport) {
        absl::StrAppend(&lines, event.time + offset, "\t", AdderOf(event),
                        "\n");
      } else {
        absl::StrAppend(&lines, event.state, "\t", event.time + offset, "\n");
      }
    }
    return lines;
  }

  std::string Corrupt(std::string bytes) const override {
    return "#\x01" + bytes;
  }

 private:
  static std::string AdderOf(const Event& event) {
    return event.id < kFetch
               ? "-"
               : (event.id == kCallbackEnd ? "end of " : "") + event.task;
  }
};

// This uses the recorder's own encoder, which has tests against the .proto.
class Compact : public Format {
 public:
  const char* Extension() const override { return ".trace"; }
  Nanos BatchTime() const override { return 200 * kMilli; }

  std::string Opening(Nanos stamp) const override {
    return Encoder::Opening(stamp);
  }
  std::string Closing(Nanos stamp) const override {
    return Encoder::Closing(stamp);
  }

  std::string Encode(const std::vector<Event>& batch, Nanos offset) override {
    Encoder::BatchBuilder builder = encoder_.BeginBatch();
    for (const Event& event : batch) {
      Add(event, event.time + offset, builder);
    }
    const event::Text bytes = builder.Finish().bytes;
    return {bytes.data, bytes.size};
  }

  // The place varies with the size, so that any part of a frame may be struck.
  std::string Corrupt(std::string bytes) const override {
    bytes[7919 % bytes.size()] ^= 0x10;
    return bytes;
  }

 private:
  using Encoder = event::CompactEncoder;

  static event::EventName NameOf(const std::string& name) {
    return {{name.data(), name.size()}, /*is_interned=*/false};
  }

  static event::MessageFields FieldsOf(const std::string& channel,
                                       uint64_t writer, uint64_t seq) {
    return {NameOf(channel), writer, seq};
  }

  static void Add(const Event& event, uint64_t stamp,
                  Encoder::BatchBuilder& builder) {
    const event::MessageFields message =
        FieldsOf(event.name, event.writer, event.number);
    if (event.kind == Event::kScheduler) {
      builder.Add(event::SchedFields{event.kind, event.id, NameOf(event.name),
                                     event.number, event.state, stamp});
    } else if (event.id == kTransmitBegin) {
      std::vector<event::MessageFields> causes;
      for (const MessageId& cause : event.causes) {
        causes.push_back(FieldsOf(cause.channel, cause.writer, cause.seq));
      }
      builder.Add(event::SendFields{
          message, stamp, causes.data(), causes.size(), /*omits_causes=*/false,
          NameOf(event.task), static_cast<uint64_t>(event.work)});
    } else if (event.id < kFetch) {
      builder.Add(event::StageFields{event.id, message, stamp});
    } else {
      builder.Add(
          event::CallbackFields{event.id, message, stamp, NameOf(event.task)});
    }
  }

  Encoder encoder_;
};

}  // namespace

std::unique_ptr<Format> TextFormat() { return std::make_unique<Text>(); }
std::unique_ptr<Format> CompactFormat() { return std::make_unique<Compact>(); }

}  // namespace apollo::cyber::perf::simulation
