#include "cyber/event/format/text_encoder.h"

#include <algorithm>

namespace apollo {
namespace cyber {
namespace event {

constexpr const char* TextEncoder::kFileExtension;
constexpr size_t TextEncoder::kMaxClosingBytes;

std::string TextEncoder::Opening(uint64_t wall_ns) {
  return std::to_string(wall_ns) + '\n';
}

std::string TextEncoder::Closing(uint64_t wall_ns) { return Opening(wall_ns); }

size_t TextEncoder::IntactPrefixSize(Text written) {
  size_t size = written.size;
  while (size > 0 && written.data[size - 1] != '\n') {
    --size;
  }
  return size;
}

uint64_t TextEncoder::CountEvents(Text bytes) {
  return std::count(bytes.data, bytes.data + bytes.size, '\n');
}

std::string TextEncoder::ToLine(const SchedFields& fields) {
  char line[kMaxLineBytes];
  return std::string(line, LineWriter().Put(fields, line));
}

std::string TextEncoder::ToLine(const TransportFields& fields) {
  char line[kMaxLineBytes];
  return std::string(line, LineWriter().Put(fields, line));
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
