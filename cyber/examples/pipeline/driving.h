#ifndef CYBER_EXAMPLES_PIPELINE_DRIVING_H_
#define CYBER_EXAMPLES_PIPELINE_DRIVING_H_

// This toy driving stack does just enough computation to be worth tracing.

#include <cstdint>
#include <vector>

namespace apollo {
namespace cyber {
namespace examples {

// Coordinates are metres from the car: x ahead, y to the left, z up.
struct Point {
  float x, y, z;
};

// Every message is a list of points: returns, obstacle centres, waypoints or a
// pose. A steering command is one point, whose x is the angle.
using Points = std::vector<Point>;

// Simulates one lidar sweep.
Points Scan(uint64_t frame);

// Clusters the returns above the ground. The time is quadratic in their number.
Points FindObstacles(const Points& scan);

// Simulates where the car is, relative to where the lidar believes it to be.
Point Localize(uint64_t tick);

// Returns the fixed obstacles that the map has near `position`.
Points LookUpMap(const Point& position);

// Returns the arc from `start` that best trades distance from the obstacles
// against turning.
Points PlanPath(const Point& start, const Points& obstacles);

// Returns the steering angle, in radians, that follows `path`. The path must
// not be empty.
float Steer(const Points& path);

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_DRIVING_H_
