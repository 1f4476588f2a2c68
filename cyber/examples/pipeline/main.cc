// Runs lidar -> perception -> planning -> control, each on its own thread.
//
//   CYBER_PERF=all CYBER_PERF_DIR=/tmp/drive pipeline
//   cyber_perf report /tmp/drive

#include <cmath>
#include <csignal>
#include <iostream>

#include "gflags/gflags.h"
#include "glog/logging.h"

#include "cyber/common/global_data.h"
#include "cyber/examples/pipeline/channel.h"
#include "cyber/examples/pipeline/driving.h"
#include "cyber/state.h"
#include "cyber/time/rate.h"

DEFINE_uint64(frames, 120, "Lidar frames to drive for; Ctrl-C ends sooner.");
DEFINE_double(hz, 25, "Lidar frames per second.");

namespace apollo {
namespace cyber {
namespace examples {

namespace {

struct Totals {
  uint64_t frames = 0;
  uint64_t commands = 0;
  float sharpest_turn = 0;
};

void Drive(Totals* totals) {
  // The channels are destroyed in reverse order, so each can still write to the
  // next while it drains.
  Channel trajectory(
      "/planning/trajectory", "control", [&](const Points& path) {
        totals->sharpest_turn =
            std::fmax(totals->sharpest_turn, std::abs(Steer(path)));
        ++totals->commands;
      });
  Channel obstacles(
      "/perception/obstacles", "planning",
      [&](const Points& found) { trajectory.Write(PlanPath(found)); });
  Channel lidar("/sensor/lidar", "perception", [&](const Points& scan) {
    obstacles.Write(FindObstacles(scan));
  });

  const uint64_t driver = common::GlobalData::RegisterTaskName("lidar_driver");
  RecordTask(event::SchedPerf::RT_CREATE, driver);
  for (Rate rate(FLAGS_hz); totals->frames < FLAGS_frames && OK();
       rate.Sleep()) {
    RecordTask(event::SchedPerf::SWAP_IN, driver, event::TaskState::READY);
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
  gflags::SetUsageMessage("Drives a toy pipeline. CYBER_PERF=all traces it.");
  gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
  google::InitGoogleLogging(argv[0]);
  FLAGS_logtostderr = true;
  cyber::SetState(cyber::STATE_INITIALIZED);
  std::signal(SIGINT, [](int) { cyber::SetState(cyber::STATE_SHUTTING_DOWN); });

  cyber::examples::Totals totals;
  cyber::examples::Drive(&totals);
  std::cout << totals.frames << " lidar frames led to " << totals.commands
            << " steering commands, the sharpest " << totals.sharpest_turn
            << " rad.\n";
}
