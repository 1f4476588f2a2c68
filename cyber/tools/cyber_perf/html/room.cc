#include "cyber/tools/cyber_perf/html/room.h"

#include <utility>

#include "absl/strings/ascii.h"

#include "cyber/tools/cyber_perf/render/json_report.h"

namespace apollo::cyber::perf {

bool MoveInto(page::Details details, Room* room, page::Subject* subject) {
  const bool fits = room->Take(sizeof(R"(,"details":)") + BytesInPage(details));
  if (fits) {
    *subject->mutable_details() = std::move(details);
  }
  return fits;
}

size_t BytesInPage(const google::protobuf::Message& message) {
  return ToJson(message, JsonLayout::kSparse).size();
}

size_t BytesInPage(absl::string_view text) {
  size_t bytes = 0;
  for (const char c : text) {
    // JSON may escape any character beyond ASCII.
    bytes += c == '<' || c == '>'                 ? 6
             : !absl::ascii_isascii(c)            ? 3
             : c == '"' || c == '\\' || c == '\t' ? 2
                                                  : 1;
  }
  return bytes;
}

}  // namespace apollo::cyber::perf
