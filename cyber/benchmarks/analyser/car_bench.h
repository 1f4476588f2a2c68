#ifndef CYBER_BENCHMARKS_ANALYSER_CAR_BENCH_H_
#define CYBER_BENCHMARKS_ANALYSER_CAR_BENCH_H_

#include <string>

namespace apollo {
namespace cyber {
namespace benchmarks {

// Times the analyser `ours` on an hour of a car, whole and in a window, beside
// `release`, and checks the figures against what the generator knows.
void MeasureCar(const std::string& ours, const std::string& release,
                int rounds);

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_ANALYSER_CAR_BENCH_H_
