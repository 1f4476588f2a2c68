#include "cyber/tools/cyber_perf/base/time_series.h"

#include <algorithm>

namespace apollo::cyber::perf {

namespace {

constexpr int kMaxSteps = 256;

int StepOf(const TimeGrid& grid, int64_t at_ns) {
  return static_cast<int>(std::clamp<int64_t>(
      (at_ns - grid.begin_ns) / grid.step_ns, 0, grid.steps - 1));
}

}  // namespace

TimeGrid TimeGrid::Covering(TimeSpan span) {
  const int64_t length_ns = std::max<int64_t>(span.length_ns(), 0);
  for (int64_t power = 1;; power *= 10) {
    for (const int64_t step_ns : {power, 2 * power, 5 * power}) {
      if (length_ns / step_ns < kMaxSteps) {
        return {span.begin_ns, step_ns,
                static_cast<int>(length_ns / step_ns) + 1};
      }
    }
  }
}

TimeSeries::Cell& TimeSeries::Count(const TimeGrid& grid, int64_t at_ns,
                                    int64_t value_ns) {
  cells_.resize(grid.steps);
  Cell& cell = cells_[StepOf(grid, at_ns)];
  cell.max_ns = cell.count++ == 0 ? value_ns : std::max(cell.max_ns, value_ns);
  return cell;
}

void TimeSeries::Add(const TimeSeries& other) {
  cells_.resize(std::max(cells_.size(), other.cells_.size()));
  for (size_t step = 0; step < other.cells_.size(); ++step) {
    const Cell& added = other.cells_[step];
    Cell& cell = cells_[step];
    cell = {cell.count + added.count, SaturatingAdd(cell.sum_ns, added.sum_ns),
            std::max(cell.max_ns, added.max_ns)};
  }
}

void TimeSeries::AddSpan(const TimeGrid& grid, TimeSpan span) {
  if (grid.steps == 0) {
    return;
  }
  Count(grid, span.begin_ns, span.length_ns());
  const int last = StepOf(grid, span.end_ns);
  for (int step = StepOf(grid, span.begin_ns); step <= last; ++step) {
    const int64_t until_ns =
        step == last ? span.end_ns : grid.begin_ns + (step + 1) * grid.step_ns;
    cells_[step].sum_ns =
        SaturatingAdd(cells_[step].sum_ns, until_ns - span.begin_ns);
    span.begin_ns = until_ns;
  }
}

}  // namespace apollo::cyber::perf
