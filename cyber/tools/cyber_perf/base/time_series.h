#ifndef CYBER_TOOLS_CYBER_PERF_BASE_TIME_SERIES_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_TIME_SERIES_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

// Divides time into equal steps. The default has none.
struct TimeGrid {
  // Makes at most 256 steps, of 1, 2 or 5 times a power of ten.
  static TimeGrid Covering(TimeSpan span);

  int64_t begin_ns = 0;
  int64_t step_ns = 1;
  int steps = 0;
};

// Sums up values for each step of a grid, which every call must be given. A
// time outside the grid counts in the nearest step. Without steps, nothing is
// kept.
class TimeSeries {
 public:
  struct Cell {
    int64_t count = 0;
    int64_t sum_ns = 0;
    int64_t max_ns = 0;
  };

  void Add(const TimeGrid& grid, int64_t at_ns, int64_t value_ns = 0) {
    if (grid.steps > 0) {
      Cell& cell = Count(grid, at_ns, value_ns);
      cell.sum_ns = SaturatingAdd(cell.sum_ns, value_ns);
    }
  }

  // Adds the span's length, but shares the sum among the steps that it covers.
  void AddSpan(const TimeGrid& grid, TimeSpan span);

  void Add(const TimeSeries& other);

  Cell At(int step) const { return cells_.empty() ? Cell() : cells_[step]; }

 private:
  // Updates all of a cell but its sum.
  Cell& Count(const TimeGrid& grid, int64_t at_ns, int64_t value_ns);

  std::vector<Cell> cells_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_TIME_SERIES_H_
