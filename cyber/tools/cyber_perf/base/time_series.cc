#include "cyber/tools/cyber_perf/base/time_series.h"

#include <algorithm>

namespace apollo::cyber::perf {

TimeGrid TimeGrid::Covering(TimeSpan span, int max_steps) {
  if (max_steps == 0) {
    return {};
  }
  const int64_t length_ns = std::max<int64_t>(span.length_ns(), 0);
  for (int64_t power = 1;; power *= 10) {
    for (const int64_t step_ns : {power, 2 * power, 5 * power}) {
      if (length_ns / step_ns < max_steps) {
        return {span.begin_ns, step_ns,
                static_cast<int>(length_ns / step_ns) + 1};
      }
    }
  }
}

int TimeGrid::StepOf(int64_t at_ns) const {
  return static_cast<int>(
      std::clamp<int64_t>((at_ns - begin_ns) / step_ns, 0, steps - 1));
}

TimeSeries::Cell& TimeSeries::Count(int64_t at_ns, const Sample& sample) {
  cells_.resize(grid_.steps);
  Cell& cell = cells_[grid_.StepOf(at_ns)];
  if (cell.count++ == 0 || sample.value_ns > cell.max.value_ns) {
    cell.max = sample;
  }
  return cell;
}

void TimeSeries::Add(const TimeSeries& other) {
  grid_ = other.grid_;
  cells_.resize(std::max(cells_.size(), other.cells_.size()));
  for (size_t step = 0; step < other.cells_.size(); ++step) {
    const Cell& added = other.cells_[step];
    Cell& cell = cells_[step];
    if (cell.count == 0 ||
        (added.count > 0 && added.max.value_ns > cell.max.value_ns)) {
      cell.max = added.max;
    }
    cell.count += added.count;
    cell.sum_ns = SaturatingAdd(cell.sum_ns, added.sum_ns);
  }
}

void TimeSeries::AddSpan(TimeSpan span) {
  if (grid_.steps == 0) {
    return;
  }
  Count(span.begin_ns, {span.begin_ns, span.length_ns()});
  const int last = grid_.StepOf(span.end_ns);
  for (int step = grid_.StepOf(span.begin_ns); step <= last; ++step) {
    const int64_t until_ns =
        step == last ? span.end_ns : grid_.BeginOf(step + 1);
    cells_[step].sum_ns =
        SaturatingAdd(cells_[step].sum_ns, until_ns - span.begin_ns);
    span.begin_ns = until_ns;
  }
}

void RateSeries::Share(TimeSpan period) {
  cells_.resize(grid_.steps);
  const int last = grid_.StepOf(period.end_ns);
  for (int step = grid_.StepOf(period.begin_ns); step <= last; ++step) {
    const TimeSpan part =
        period.Within({grid_.BeginOf(step), grid_.BeginOf(step + 1)});
    if (!part.empty()) {
      Cell& cell = cells_[step];
      cell.covered_ns += part.length_ns();
      cell.periods += period.length_ns() == 0
                          ? 1
                          : static_cast<double>(part.length_ns()) /
                                static_cast<double>(period.length_ns());
    }
  }
}

std::optional<double> RateSeries::HzAt(int step) const {
  if (cells_.empty() || cells_[step].covered_ns <= (grid_.step_ns - 1) / 2) {
    return std::nullopt;
  }
  return cells_[step].periods * 1e9 /
         static_cast<double>(cells_[step].covered_ns);
}

}  // namespace apollo::cyber::perf
