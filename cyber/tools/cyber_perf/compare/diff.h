#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_DIFF_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_DIFF_H_

#include <functional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// How one figure differs between two runs.
struct Change {
  // The most important kind comes first.
  enum class Kind {
    kWorse,
    kDifferent,  // It is real, but neither good nor bad in itself.
    kBetter,
    kNoise,  // It passes the threshold, but chance could explain it.
    kSmall,
  };

  Kind kind;
  std::string subject;  // "channel /sensor/imu"
  std::string figure;   // "latency p99"
  std::string before;
  std::string after;
  std::string amount = {};  // "+35%"
  std::string remark = {};
  // Among changes of one kind, those with a higher weight come first.
  double weight = 0;
};

// Gets each two distributions that are compared, with a subject as in a Change
// and a figure such as "latency".
using TimesVisitor =
    std::function<void(const std::string& subject, const std::string& figure,
                       const Distribution& before, const Distribution& after)>;

// Compares two detailed reports, and returns the most important changes first.
// A change is real if it is at least `threshold` of the smaller figure, and
// the samples are too many for chance to explain it.
std::vector<Change> Diff(const Report& before, const Report& after,
                         double threshold,
                         const TimesVisitor& visit_times = nullptr);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_DIFF_H_
