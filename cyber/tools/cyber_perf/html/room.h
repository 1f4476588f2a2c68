#ifndef CYBER_TOOLS_CYBER_PERF_HTML_ROOM_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_ROOM_H_

#include <cstddef>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/html/page.pb.h"

namespace apollo::cyber::perf {

// The bytes that are left of a page's size, or of a part of it.
class Room {
 public:
  // With its scripts and its style, a page stays below 20 MB.
  static constexpr size_t kPageBytes = 18'500'000;

  explicit Room(size_t bytes = kPageBytes) : left_(bytes) {}

  // Returns false, and takes nothing, if so much is not left.
  bool Take(size_t bytes) {
    const bool fits = bytes <= left_;
    left_ -= fits ? bytes : 0;
    return fits;
  }
  size_t left() const { return left_; }

 private:
  size_t left_;
};

// An entry of Page.subjects takes this much besides its names, its modules and
// its details.
constexpr size_t kSubjectBytes = 56;

// Gives a subject its details. Returns false if there is no room for them.
bool MoveInto(page::Details details, Room* room, page::Subject* subject);

// Returns the size of a message within a page.
size_t BytesInPage(const google::protobuf::Message& message);

// Returns no less than the size of a printable text, with tabs, within a page.
// It is much faster than the other.
size_t BytesInPage(absl::string_view text);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_ROOM_H_
