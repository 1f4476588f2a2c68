// Runs a toy driving stack:
//
//                        +--> telemetry
//                        |
//   lidar --> perception +--> planning --> control --> canbus --> steering
//     |                        ^     ^                 (timer)
//     +--> visualizer  localization  map
//        (falls behind)   (timer)    (service)
//
// Every 25th frame is late, because a map loader takes perception's CPU.
// --fault chooses another cause, or none, and lets the visualizer keep up.
//
//   CYBER_PERF=full CYBER_PERF_DIR=/tmp/drive pipeline
//   cyber_perf report /tmp/drive
//   cyber_perf explain /tmp/drive

#include <sched.h>

#include <cmath>
#include <csignal>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <utility>

#include "gflags/gflags.h"
#include "glog/logging.h"

#include "cyber/event/perf_flow.h"
#include "cyber/event/perf_span.h"
#include "cyber/examples/pipeline/channel.h"
#include "cyber/examples/pipeline/driving.h"
#include "cyber/examples/pipeline/faults/faults.h"
#include "cyber/examples/pipeline/service.h"
#include "cyber/examples/pipeline/worker.h"
#include "cyber/state.h"
#include "cyber/time/rate.h"
#include "cyber/timer/timer.h"

DEFINE_uint64(frames, 120, "Lidar frames to drive for; Ctrl-C ends sooner.");
DEFINE_double(hz, 25, "Lidar frames per second.");

namespace apollo {
namespace cyber {
namespace examples {

namespace {

struct Totals {
  uint64_t frames = 0;
  uint64_t commands = 0;
  uint64_t drawn = 0;
  float sharpest_turn = 0;
};

// Returns the options of a timer that is a task called `name` in the trace.
TimerOption Every10Ms(std::string name, std::function<void()> callback) {
  TimerOption option(10, std::move(callback), /*once=*/false);
  option.name = std::move(name);
  return option;
}

void Drive(Totals* totals) {
  // Each stage calls Enter(), so that --fault can strike there.
  Faults faults;

  // Perception has a processor to itself, on one CPU. Control shares one.
  Processor perception_processor(0);
  perception_processor.thread.PinTo(sched_getcpu());
  Processor shared_processor(1);

  // The channels are destroyed in reverse order, so each can still write to the
  // next while it drains.
  const auto turn_wheels = [&](const Points& frame) {
    const auto call = faults.Enter("steering");
    totals->sharpest_turn =
        std::fmax(totals->sharpest_turn, std::abs(frame.front().x));
  };
  Channel bus("/canbus/frame", {{"steering", turn_wheels}});
  Channel command("/control/command");
  const auto control = [&](const Points& path) {
    const auto call = faults.Enter("control");
    command.Write({{Steer(path), 0, 0}});
    ++totals->commands;
  };
  Channel trajectory("/planning/trajectory",
                     {{"control", control, &shared_processor}});

  // Obstacles trigger planning. It takes the newest pose, asks the map, and
  // leaves the search to a thread that WithCauses() tells what it rests on.
  Channel pose("/localization/pose");
  Service map("/map", "map", [&](const Points& position) {
    const auto call = faults.Enter("map");
    return LookUpMap(position.front());
  });
  const auto search = [&](const Point& start, const Points& to_avoid) {
    const auto call = faults.Enter("search");
    trajectory.Write(PlanPath(start, to_avoid));
  };
  Worker searcher;
  const auto plan = [&](const Points& found) {
    const auto call = faults.Enter("planning");
    const std::shared_ptr<const Points> here = pose.Latest();
    const Point start = here ? here->front() : Point{};
    Points to_avoid = map.Call({start});
    to_avoid.insert(to_avoid.end(), found.begin(), found.end());
    searcher.Post(event::WithCauses([=] { search(start, to_avoid); }));
  };
  // Telemetry has next to nothing to do, unless a fault makes it slow.
  const auto upload = [&](const Points& /*found*/) {
    const auto call = faults.Enter("telemetry");
  };
  Channel obstacles(
      "/perception/obstacles",
      {{"telemetry", upload, &shared_processor}, {"planning", plan}});

  // The visualizer is slower than the lidar, so its queue overwrites frames.
  const auto perceive = [&](const Points& scan) {
    const auto call = faults.Enter("perception");
    obstacles.Write(FindObstacles(scan));
  };
  const auto draw = [&](const Points& /*scan*/) {
    const auto call = faults.Enter("visualizer");
    Duration::FromMilliseconds(Faults::IsChosen() ? 1 : 70).Sleep();
    ++totals->drawn;
  };
  Channel lidar(
      "/sensor/lidar",
      {{"perception", perceive, &perception_processor},
       {"visualizer", draw, nullptr, Reader::WhenBehind::kOverwrite}});

  Timer localization(Every10Ms("localization", [&, tick = 0]() mutable {
    const auto call = faults.Enter("localization");
    pose.Write({Localize(tick++)});
  }));
  // No message triggers this stage. It repeats whichever command is the newest.
  Timer canbus(Every10Ms("canbus", [&] {
    const auto call = faults.Enter("canbus");
    if (const std::shared_ptr<const Points> newest = command.Latest()) {
      bus.Write(*newest);
    }
  }));
  localization.Start();
  canbus.Start();

  const uint64_t driver = event::TaskIdOf("lidar_driver");
  for (Rate rate(FLAGS_hz); totals->frames < FLAGS_frames && OK();
       rate.Sleep()) {
    event::TraceSwapIn(driver, kAnyProcessor);
    const event::WorkScope sweep(driver);
    const auto call = faults.Enter("lidar_driver");
    lidar.Write(Scan(totals->frames++));
    event::TraceSwapOut(driver, kAnyProcessor, event::TaskState::SLEEP);
  }
}

}  // namespace

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

int main(int argc, char** argv) {
  namespace cyber = apollo::cyber;
  gflags::SetUsageMessage("Drives a toy pipeline. CYBER_PERF=full traces it.");
  gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
  google::InitGoogleLogging(argv[0]);
  FLAGS_logtostderr = true;
  cyber::SetState(cyber::STATE_INITIALIZED);
  std::signal(SIGINT, [](int) { cyber::SetState(cyber::STATE_SHUTTING_DOWN); });

  cyber::examples::Totals totals;
  cyber::examples::Drive(&totals);
  std::cout << totals.frames << " lidar frames led to " << totals.commands
            << " steering commands, the sharpest " << totals.sharpest_turn
            << " rad. The visualizer drew " << totals.drawn << ".\n";
}
