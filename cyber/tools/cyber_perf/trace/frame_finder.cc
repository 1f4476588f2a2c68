#include "cyber/tools/cyber_perf/trace/frame_finder.h"

#include <algorithm>

namespace apollo::cyber::perf {

using event::Frame;

FrameFinder::Found FrameFinder::Next(std::string_view bytes, bool reaches_end) {
  const auto pass = [this](Found found) {
    credit_ += kCreditPerByte * found.size;
    return found;
  };
  size_t first_cut = bytes.size();
  for (size_t at = 0; at < bytes.size();
       at = bytes.find(event::kFrameMarker[0], at + 1)) {
    const Frame frame = Frame::At({bytes.data() + at, bytes.size() - at});
    if (frame.shape == Frame::Shape::kCut) {
      first_cut = std::min(first_cut, at);
      // At the end of the file, an intact frame further on would show that this
      // one's length is wrong. Elsewhere more bytes will tell.
      if (!reaches_end) {
        break;
      }
    } else if (frame.shape == Frame::Shape::kWhole &&
               frame.bytes.size <= credit_) {
      if (frame.HasRightChecksum()) {
        return pass(at > 0 ? Found{at, false, {}}
                           : Found{frame.bytes.size,
                                   true,
                                   {frame.block.data, frame.block.size}});
      }
      credit_ -= frame.bytes.size;
    }
  }
  return pass({first_cut, false, {}});
}

}  // namespace apollo::cyber::perf
