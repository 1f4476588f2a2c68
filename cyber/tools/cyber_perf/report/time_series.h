#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_TIME_SERIES_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_TIME_SERIES_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/trace/meta.h"

namespace apollo::cyber::perf {

class Series;

inline int64_t SaturatingAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  return !__builtin_add_overflow(a, b, &sum) ? sum
         : a < 0                             ? INT64_MIN
                                             : INT64_MAX;
}

// The steps of every series in a report. With none, series stay empty.
struct TimeGrid {
  // At most 256 steps, of 1, 2 or 5 times a power of ten.
  static TimeGrid Covering(TimeSpan span);

  int64_t begin_ns = 0;
  int64_t step_ns = 1;
  int steps = 0;
};

// A time outside the grid counts in the nearest step.
class TimeSeries {
 public:
  void Add(const TimeGrid& grid, int64_t at_ns, int64_t value_ns = 0) {
    if (grid.steps > 0) {
      Cell& cell = Count(grid, at_ns, value_ns);
      cell.sum_ns = SaturatingAdd(cell.sum_ns, value_ns);
    }
  }

  // Adds the span's length, but shares the sum among the steps that it covers.
  void AddSpan(const TimeGrid& grid, TimeSpan span);

  void Fill(const TimeGrid& grid, Series* series) const;

 private:
  struct Cell {
    int64_t count = 0;
    int64_t sum_ns = 0;
    int64_t max_ns = 0;
  };

  // Updates all of a cell but its sum.
  Cell& Count(const TimeGrid& grid, int64_t at_ns, int64_t value_ns);

  std::vector<Cell> cells_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_TIME_SERIES_H_
