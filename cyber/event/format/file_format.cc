#include "cyber/event/format/file_format.h"

#include "cyber/event/format/compact_encoder.h"
#include "cyber/event/format/text_encoder.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

template <typename Encoder>
constexpr FileFormat kFormatOf = {
    Encoder::kFileExtension, Encoder::kMaxClosingBytes, Encoder::Opening,
    Encoder::Closing,        Encoder::IntactPrefixSize, Encoder::CountEvents};

}  // namespace

const FileFormat& FileFormat::Of(TraceFormat format) {
  return format == TraceFormat::kCompact ? kFormatOf<CompactEncoder>
                                         : kFormatOf<TextEncoder>;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
