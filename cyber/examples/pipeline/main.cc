// Runs a toy driving stack, each stage on its own thread:
//
//   lidar --> perception --> planning --> control --> canbus --> steering
//     |                         ^                     (timer)
//     +--> visualizer      localization
//          (falls behind)    (timer)
//
//   CYBER_PERF=full CYBER_PERF_DIR=/tmp/drive pipeline
//   cyber_perf report /tmp/drive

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
#include "cyber/examples/pipeline/channel.h"
#include "cyber/examples/pipeline/driving.h"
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
  // The channels are destroyed in reverse order, so each can still write to the
  // next while it drains.
  const auto turn_wheels = [&](const Points& frame) {
    totals->sharpest_turn =
        std::fmax(totals->sharpest_turn, std::abs(frame.front().x));
  };
  Channel bus("/canbus/frame", {{"steering", turn_wheels}});
  Channel command("/control/command");
  const auto control = [&](const Points& path) {
    command.Write({{Steer(path), 0, 0}});
    ++totals->commands;
  };
  Channel trajectory("/planning/trajectory", {{"control", control}});

  // Planning has two inputs: obstacles trigger it, and it takes the newest
  // pose.
  Channel pose("/localization/pose");
  const auto plan = [&](const Points& found) {
    const std::shared_ptr<const Points> here = pose.Latest();
    trajectory.Write(PlanPath(here ? here->front() : Point{}, found));
  };
  Channel obstacles("/perception/obstacles", {{"planning", plan}});

  // The visualizer is slower than the lidar, so its queue overwrites frames.
  const auto perceive = [&](const Points& scan) {
    obstacles.Write(FindObstacles(scan));
  };
  const auto draw = [&](const Points& /*scan*/) {
    Duration::FromMilliseconds(70).Sleep();
    ++totals->drawn;
  };
  Channel lidar("/sensor/lidar",
                {{"perception", perceive},
                 {"visualizer", draw, Reader::WhenBehind::kOverwrite}});

  Timer localization(Every10Ms("localization", [&pose, tick = 0]() mutable {
    pose.Write({Localize(tick++)});
  }));
  // No message triggers this stage. It repeats whichever command is the newest.
  Timer canbus(Every10Ms("canbus", [&] {
    if (const std::shared_ptr<const Points> newest = command.Latest()) {
      bus.Write(*newest);
    }
  }));
  localization.Start();
  canbus.Start();

  const uint64_t driver = event::TaskIdOf("lidar_driver");
  RecordTask(event::SchedPerf::RT_CREATE, driver);
  for (Rate rate(FLAGS_hz); totals->frames < FLAGS_frames && OK();
       rate.Sleep()) {
    RecordTask(event::SchedPerf::SWAP_IN, driver, event::TaskState::READY);
    const event::WorkScope sweep(driver);
    lidar.Write(Scan(totals->frames++));
    RecordTask(event::SchedPerf::SWAP_OUT, driver, event::TaskState::SLEEP);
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
