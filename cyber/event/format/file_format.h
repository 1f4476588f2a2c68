#ifndef CYBER_EVENT_FORMAT_FILE_FORMAT_H_
#define CYBER_EVENT_FORMAT_FILE_FORMAT_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

// Crash buffers store these numbers, so none may change.
enum class TraceFormat : uint32_t { kText = 0, kCompact = 1 };

constexpr TraceFormat kTraceFormats[] = {TraceFormat::kText,
                                         TraceFormat::kCompact};

// The static members of an encoder, for code that handles whole files and
// learns their format at run time. TextEncoder says what each does.
struct FileFormat {
  // `format` must be one of kTraceFormats.
  static const FileFormat& Of(TraceFormat format);

  const char* extension;
  size_t max_closing_bytes;
  std::string (*opening)(uint64_t wall_ns);
  std::string (*closing)(uint64_t wall_ns);
  size_t (*intact_prefix_size)(Text written);
  uint64_t (*count_events)(Text bytes);
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_FILE_FORMAT_H_
