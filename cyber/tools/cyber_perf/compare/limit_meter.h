#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_LIMIT_METER_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_LIMIT_METER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "cyber/tools/cyber_perf/compare/budget.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

struct Measurement {
  // This is in the unit of the limit, and unset if the trace lacks the figure.
  std::optional<double> value;
  // If not empty, this says why the true figure may be past the limit even
  // though `value` is not.
  std::string uncertainty = {};
  // If not empty, this says where in the trace to look.
  std::string location = {};
};

// Finds the figure that a limit applies to. Both arguments must outlive it.
class LimitMeter {
 public:
  LimitMeter(const Limit& limit, const Report& report)
      : limit_(limit), report_(report) {}

  Measurement Measure(const Channel& channel) const;
  Measurement Measure(const Task& task) const;
  Measurement Measure(const Chain& chain) const;

 private:
  Measurement MeasureTime(const Distribution& values) const;
  Measurement MeasureLatency(const Distribution& values,
                             const Worst& worst) const;
  Measurement MeasureRate(const Channel& channel) const;
  Measurement MeasureLoss(const Channel& channel) const;

  // A stall is a wait or run that never ended. It replaces a shorter maximum.
  Measurement WithStall(Measurement time, const Stall& stall) const;

  // Returns whether `unknown` more samples, if they were long enough, could
  // raise the limit's statistic of `values` without bound.
  bool CouldBreakLimit(int64_t unknown, const Distribution& values) const;

  const Limit& limit_;
  const Report& report_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_LIMIT_METER_H_
