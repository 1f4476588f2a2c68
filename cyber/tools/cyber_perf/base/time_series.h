#ifndef CYBER_TOOLS_CYBER_PERF_BASE_TIME_SERIES_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_TIME_SERIES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

// Divides time into equal steps. The default has none.
struct TimeGrid {
  // Makes at most `max_steps` steps, of 1, 2 or 5 times a power of ten.
  static TimeGrid Covering(TimeSpan span, int max_steps);

  // A time outside the grid is in the nearest step. There must be one.
  int StepOf(int64_t at_ns) const;
  int64_t BeginOf(int step) const { return begin_ns + step * step_ns; }

  int64_t begin_ns = 0;
  int64_t step_ns = 1;
  int steps = 0;
};

// Sums up values for each step of a grid. Without steps, nothing is kept.
class TimeSeries {
 public:
  struct Sample {
    int64_t at_ns = 0;
    int64_t value_ns = 0;
    uint64_t seq = 0;
  };
  struct Cell {
    int64_t count = 0;
    int64_t sum_ns = 0;
    Sample max;
  };

  TimeSeries() = default;
  explicit TimeSeries(TimeGrid grid) : grid_(grid) {}

  // Counts the sample in the step that holds `at_ns`.
  void AddAt(int64_t at_ns, const Sample& sample) {
    if (grid_.steps > 0) {
      Cell& cell = Count(at_ns, sample);
      cell.sum_ns = SaturatingAdd(cell.sum_ns, sample.value_ns);
    }
  }
  void Add(const Sample& sample) { AddAt(sample.at_ns, sample); }

  // Adds the span's length, but shares the sum among the steps that it covers.
  void AddSpan(TimeSpan span);

  // Takes the other's grid. A series that has steps must have the same.
  void Add(const TimeSeries& other);

  // Forgets the values, but not the grid.
  void Clear() { cells_.clear(); }

  const TimeGrid& grid() const { return grid_; }
  Cell At(int step) const { return cells_.empty() ? Cell() : cells_[step]; }

 private:
  // Updates all of a cell but its sum.
  Cell& Count(int64_t at_ns, const Sample& sample);

  TimeGrid grid_;
  std::vector<Cell> cells_;
};

// The rate of some messages in each step of a grid. Counting them would make a
// steady rate swing by a message a step, so each period is shared among the
// steps that it covers instead.
class RateSeries {
 public:
  RateSeries() = default;
  explicit RateSeries(TimeGrid grid) : grid_(grid) {}

  // Takes the time from one message to the next.
  void AddPeriod(TimeSpan period) {
    if (grid_.steps > 0) {
      Share(period);
    }
  }

  // Returns nothing if the periods cover less than half of the step.
  std::optional<double> HzAt(int step) const;

 private:
  struct Cell {
    double periods = 0;
    int64_t covered_ns = 0;
  };

  void Share(TimeSpan period);

  TimeGrid grid_;
  std::vector<Cell> cells_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_TIME_SERIES_H_
