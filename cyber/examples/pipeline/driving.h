#ifndef CYBER_EXAMPLES_PIPELINE_DRIVING_H_
#define CYBER_EXAMPLES_PIPELINE_DRIVING_H_

// A toy driving stack: just enough real computation to be worth tracing.

#include <cstdint>
#include <vector>

namespace apollo {
namespace cyber {
namespace examples {

// Metres from the car: x ahead, y to the left, z up.
struct Point {
  float x, y, z;
};

// Every message is a list of points: returns, obstacle centres or waypoints.
using Points = std::vector<Point>;

// One lidar sweep. Every 25th passes a crowd.
Points Scan(uint64_t frame);

// Clusters the returns above the ground. The time is quadratic in their number:
// this is the slow stage that the report is meant to find.
Points FindObstacles(const Points& scan);

// The arc that keeps clearest of the obstacles for the least turning.
Points PlanPath(const Points& obstacles);

// The steering angle in radians that pursues `path`, which must not be empty.
float Steer(const Points& path);

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_DRIVING_H_
