#ifndef CYBER_EVENT_FORMAT_COMPACT_FRAME_H_
#define CYBER_EVENT_FORMAT_COMPACT_FRAME_H_

// A .trace file is a series of frames, each around one Block of
// compact_trace.proto. The recorder and the analyser share this definition.
//
//   F5 C7 1A | CRC-32 | 0A | length | block
//    marker    4 bytes  \____ checksummed ___/

#include <cstddef>
#include <cstdint>
#include <string>

#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

constexpr uint32_t kCompactVersion = 1;

// No name or adder can hold the marker, since it ends in a control character.
constexpr char kFrameMarker[] = "\xf5\xc7\x1a";
constexpr size_t kFrameMarkerBytes = sizeof(kFrameMarker) - 1;

// This includes the frame's header.
constexpr size_t kMaxFrameBytes = 1 << 20;

// Appends the frame of an encoded Block.
void AppendFrame(const std::string& block, std::string* out);

// What some bytes begin with.
struct Frame {
  enum class Shape {
    kWhole,  // A header, and as many bytes as it announces.
    kCut,    // The beginning of a frame, or nothing at all.
    kNone,
  };

  // Does not look at the checksum.
  static Frame At(Text bytes);

  // The frame must be whole.
  bool HasRightChecksum() const;

  Shape shape;
  // These are set if it is whole.
  Text bytes;
  Text block;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_COMPACT_FRAME_H_
