#ifndef CYBER_TOOLS_CYBER_PERF_HTML_SHEETS_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_SHEETS_H_

#include <functional>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/html/page.pb.h"
#include "cyber/tools/cyber_perf/html/room.h"
#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// Turns Sections into the tables of a page.
class Sheets {
 public:
  // Sets the subject or the module of a row, if the page has it.
  using Locate = std::function<void(const About& about, page::Sheet::Row* row)>;

  // Times count from the origin of `report`, which must outlive this.
  Sheets(Locate locate, const Report& report)
      : locate_(std::move(locate)), report_(report) {}

  void Add(const Section& section);

  // Returns the bytes that they take. Tables that are too large get equal
  // shares of `room`, and keep the rows of the subjects with the lowest
  // numbers, and then the first of the rest.
  size_t MoveInto(Room room, page::Page* page);

 private:
  page::Sheet::Row RowOf(const Section::Row& source,
                         const std::vector<size_t>& columns) const;

  const Locate locate_;
  const Report& report_;
  std::vector<page::Sheet> sheets_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_SHEETS_H_
