#include "cyber/event/format/compact_frame.h"

#include <algorithm>
#include <cstring>

#include "cyber/event/format/crc32.h"
#include "cyber/event/format/wire_format.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr size_t kTagOffset = kFrameMarkerBytes + sizeof(uint32_t);
constexpr char kBlockTag = '\x0a';
constexpr size_t kMaxLengthBytes = 3;

uint32_t ChecksumOf(Text frame) {
  return Crc32({frame.data + kTagOffset, frame.size - kTagOffset});
}

}  // namespace

void AppendFrame(const std::string& block, std::string* out) {
  const size_t begin = out->size();
  out->append(kFrameMarker).append(sizeof(uint32_t), '\0').push_back(kBlockTag);
  AppendVarint(block.size(), out);
  out->append(block);
  char* const frame = &(*out)[begin];
  const uint32_t checksum = ChecksumOf({frame, out->size() - begin});
  std::memcpy(frame + kFrameMarkerBytes, &checksum, sizeof(checksum));
}

Frame Frame::At(Text bytes) {
  const Frame cut = {Shape::kCut, {}, {}};
  const Frame none = {Shape::kNone, {}, {}};
  if (!std::equal(bytes.data, bytes.data + Clip(bytes, kFrameMarkerBytes).size,
                  kFrameMarker) ||
      (bytes.size > kTagOffset && bytes.data[kTagOffset] != kBlockTag)) {
    return none;
  }
  size_t length = 0;
  for (size_t i = 0; i < kMaxLengthBytes; ++i) {
    const size_t header = kTagOffset + 2 + i;
    if (header > bytes.size) {
      return cut;
    }
    const auto byte = static_cast<unsigned char>(bytes.data[header - 1]);
    length |= size_t{byte & 0x7fu} << 7 * i;
    if (byte < 0x80) {
      if (header + length > kMaxFrameBytes) {
        return none;
      }
      return header + length > bytes.size
                 ? cut
                 : Frame{Shape::kWhole,
                         {bytes.data, header + length},
                         {bytes.data + header, length}};
    }
  }
  return none;
}

bool Frame::HasRightChecksum() const {
  uint32_t checksum;
  std::memcpy(&checksum, bytes.data + kFrameMarkerBytes, sizeof(checksum));
  return checksum == ChecksumOf(bytes);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
