#include "cyber/examples/pipeline/driving.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <random>
#include <utility>

namespace apollo {
namespace cyber {
namespace examples {

namespace {

float SquaredDistance(const Point& a, const Point& b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

Points Arc(Point position, float curvature) {
  constexpr float kStep = 0.25F;
  Points arc(120);
  float heading = 0;
  for (Point& waypoint : arc) {
    heading += curvature * kStep;
    position.x += kStep * std::cos(heading);
    position.y += kStep * std::sin(heading);
    waypoint = position;
  }
  return arc;
}

}  // namespace

Points Scan(uint64_t frame) {
  constexpr int kGroundReturns = 20000;
  constexpr int kObjects = 12;
  constexpr int kReturnsPerObject = 150;
  std::minstd_rand random(frame + 1);
  std::uniform_real_distribution<float> unit(-1, 1);
  Points scan;
  for (int i = 0; i < kGroundReturns; ++i) {
    scan.push_back({40 * unit(random), 40 * unit(random), 0});
  }
  for (int object = 0; object < kObjects; ++object) {
    const Point centre{22 + 18 * unit(random), 20 * unit(random), 1};
    for (int i = 0; i < kReturnsPerObject; ++i) {
      scan.push_back({centre.x + unit(random) / 3, centre.y + unit(random) / 3,
                      centre.z + unit(random) / 2});
    }
  }
  return scan;
}

Points FindObstacles(const Points& scan) {
  constexpr float kGroundHeight = 0.2F;
  constexpr float kReach = 0.4F;
  Points points;
  std::copy_if(scan.begin(), scan.end(), std::back_inserter(points),
               [](const Point& point) { return point.z > kGroundHeight; });

  // Each cluster grows in place, as the range from `begin` to `end`.
  Points obstacles;
  for (auto begin = points.begin(); begin != points.end();) {
    auto end = begin + 1;
    Point sum{};
    for (auto member = begin; member != end; ++member) {
      sum = {sum.x + member->x, sum.y + member->y, 0};
      end = std::partition(end, points.end(), [&](const Point& other) {
        return SquaredDistance(*member, other) < kReach * kReach;
      });
    }
    const auto size = static_cast<float>(end - begin);
    obstacles.push_back({sum.x / size, sum.y / size, 0});
    begin = end;
  }
  return obstacles;
}

Point Localize(uint64_t tick) {
  return {0, 0.2F * std::sin(0.01F * static_cast<float>(tick)), 0};
}

Points LookUpMap(const Point& position) {
  // A post stands on each side of the road.
  return {{position.x + 20, -15, 0}, {position.x + 20, 15, 0}};
}

Points PlanPath(const Point& start, const Points& obstacles) {
  Points best;
  float lowest_cost = std::numeric_limits<float>::infinity();
  for (int turn = -100; turn <= 100; ++turn) {
    const float curvature = 0.0005F * turn;
    Points arc = Arc(start, curvature);
    float cost = 1000 * std::abs(curvature);
    for (const Point& waypoint : arc) {
      for (const Point& obstacle : obstacles) {
        cost += 1 / (0.1F + SquaredDistance(waypoint, obstacle));
      }
    }
    if (cost < lowest_cost) {
      lowest_cost = cost;
      best = std::move(arc);
    }
  }
  return best;
}

float Steer(const Points& path) {
  constexpr float kWheelbase = 2.8F;
  const Point& target = path[path.size() / 4];
  return std::atan(2 * kWheelbase * target.y / SquaredDistance(target, {}));
}

}  // namespace examples
}  // namespace cyber
}  // namespace apollo
