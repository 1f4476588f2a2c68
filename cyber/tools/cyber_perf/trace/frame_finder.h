#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_FRAME_FINDER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_FRAME_FINDER_H_

#include <cstddef>
#include <string_view>

#include "cyber/event/format/compact_frame.h"

namespace apollo::cyber::perf {

// Divides the bytes of a .trace file into intact frames and damage.
class FrameFinder {
 public:
  struct Found {
    // It is 0 if the bytes are empty, or only the beginning of a frame.
    size_t size;
    bool is_frame;
    std::string_view block;
  };

  // Returns the frame that `bytes` begin with, or else the damage before the
  // next one. `reaches_end` says whether the file ends with `bytes`.
  Found Next(std::string_view bytes, bool reaches_end);

 private:
  // False headers could each announce a long frame, and so make the same bytes
  // be checksummed over and over. Each wrong checksum uses up credit, and each
  // byte that is passed earns some.
  static constexpr size_t kCreditPerByte = 16;
  size_t credit_ = 4 * event::kMaxFrameBytes;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_FRAME_FINDER_H_
