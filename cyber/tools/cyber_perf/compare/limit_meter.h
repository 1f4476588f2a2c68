#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_LIMIT_METER_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_LIMIT_METER_H_

#include <optional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/compare/budget.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

struct Measurement {
  // This is in the unit of the limit, and unset if the trace lacks the figure.
  std::optional<double> value;
  // If not empty, this says where in the trace to look.
  std::string location = {};
  // What the figure did not see. A rule may allow some.
  Unseen unseen = {};
  // If not empty, this says why the true figure may be past the limit, whatever
  // the rule allows, and what to do.
  std::string doubt = {};
  // Whether there is no value because nothing happened that the limit covers.
  bool is_moot = false;
  // If not empty, this says what the value is of, as in "in its callbacks".
  std::string basis = {};
  // The true value may lie this far either way, as with two machines' clocks.
  double uncertainty = 0;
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
  Measurement MeasureCadence(const Channel& channel) const;
  Measurement MeasureLatency(const Channel& channel) const;
  Measurement MeasureLoss(const Channel& channel) const;
  Measurement MeasureSkips(const std::vector<const Consumer*>& consumers) const;
  Measurement MeasureTaskFigure(const Task& task) const;
  // Returns the worst of the task's runs, callbacks and handed-over work.
  Measurement MeasurePart(const Task& task) const;
  // These take a Task or TimeParts.
  template <typename Subject>
  const Distribution& PartOf(const Subject& subject) const;
  template <typename Subject>
  Measurement MeasurePartOf(const Subject& subject, std::string basis) const;
  Measurement MeasureCpuLoad(const Task& task) const;
  // Returns what the task's open run would add to its load.
  double OpenLoad(const Task& task) const;
  std::string DoubtOnOpenRun(const Task& task) const;

  // Returns the period or the rate, with a time that had no message.
  Measurement WithSilence(const Channel& channel,
                          const OpenSample& silence) const;
  Measurement MeasureTime(const Distribution& values, std::string location,
                          const OpenSample& open = {}) const;
  int64_t StatisticOf(const Distribution& values) const;
  // Returns the most that one more sample, of up to `ns`, could make of it.
  double StatisticAtMost(const Distribution& values, int64_t ns) const;
  // Returns a doubt if the trace does not show when the recording ended, and
  // with it a silence or a stall that began at `since_ns`.
  std::string DoubtOnEnd(int64_t since_ns) const;

  const Limit& limit_;
  const Report& report_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_LIMIT_METER_H_
