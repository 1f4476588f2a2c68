#include "cyber/tools/cyber_perf/convert/line_style.h"

#include <iterator>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/trace/line_parser.h"

namespace apollo::cyber::perf {

void LineStyle::AppendStamp(uint64_t stamp_ns, std::string* text) const {
  absl::StrAppend(text, stamp_ns, crlf ? "\r\n" : "\n");
}

void LineStyle::AppendEvent(const Columns& columns, std::string* text) const {
  const absl::string_view name(columns.name.data(), columns.name.size());
  const absl::string_view adder(columns.adder.data(), columns.adder.size());
  const auto* const apollo5_stage =
      absl::c_find(kApollo5Stages, static_cast<TransPerf>(columns.id));
  if (columns.type == static_cast<int>(EventType::SCHED_EVENT)) {
    absl::StrAppend(text, "0\t", columns.id, "\t", name, "\t",
                    columns.processor, "\t", columns.state, "\t",
                    columns.stamp_ns);
  } else if (apollo5 && adder == "-" &&
             apollo5_stage != std::end(kApollo5Stages)) {
    absl::StrAppend(text, columns.type, "\t",
                    apollo5_stage - kApollo5Stages + 1, "\t", name, "\t",
                    columns.seq, "\t", columns.stamp_ns);
  } else {
    absl::StrAppend(text, columns.type, "\t", columns.id, "\t", name, "\t",
                    columns.seq, "\t", columns.stamp_ns, "\t", adder);
  }
  text->append(crlf ? "\r\n" : "\n");
}

}  // namespace apollo::cyber::perf
