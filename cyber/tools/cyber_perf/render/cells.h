#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_CELLS_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_CELLS_H_

// The cells that the tables of a text report have in common.

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

using Cells = std::vector<std::string>;

inline Cells operator+(Cells left, const Cells& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

// Returns p50, p99 and the maximum.
inline Cells Percentiles(const Distribution& values) {
  if (values.count() == 0) {
    return {"-", "-", "-"};
  }
  return {FormatDuration(values.p50_ns()), FormatDuration(values.p99_ns()),
          FormatDuration(values.max_ns())};
}

// Zero is a blank cell, so that the table leaves out a column of zeros.
inline std::string CountIfAny(int64_t count) {
  return count == 0 ? "" : FormatCount(count);
}

inline std::string WorstMessage(const Report& report, const Distribution& times,
                                const Worst& worst) {
  return times.count() == 0 ? "" : SeqAndTime(report, worst);
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_CELLS_H_
