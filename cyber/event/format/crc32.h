#ifndef CYBER_EVENT_FORMAT_CRC32_H_
#define CYBER_EVENT_FORMAT_CRC32_H_

#include <cstdint>

#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

// Returns the CRC-32 of zlib, gzip and PNG, which every language has at hand. A
// fork need not have zlib. Thread-safe.
uint32_t Crc32(Text bytes);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_CRC32_H_
