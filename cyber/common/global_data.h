#ifndef CYBER_COMMON_GLOBAL_DATA_H_
#define CYBER_COMMON_GLOBAL_DATA_H_

#include <atomic>
#include <cstdint>
#include <string>

#include "cyber/proto/cyber_conf.pb.h"

#include "cyber/common/macros.h"
#include "cyber/common/util.h"

namespace apollo {
namespace cyber {
namespace common {

// Holds the process's config, its run mode, and the names of its channels and
// tasks. Thread-safe.
//
// The first Instance() reads $CYBER_PATH/conf/cyber.pb.conf. Without that file
// the defaults apply; a malformed one logs an error, and the defaults apply.
// Unknown settings outside `perf_conf` are passed over.
class GlobalData {
 public:
  const proto::CyberConfig& Config() const { return config_; }

  bool IsRealityMode() const { return is_reality_mode_; }
  void EnableSimulationMode() { is_reality_mode_ = false; }
  void DisableSimulationMode() { is_reality_mode_ = true; }

  // Returns what the config says, even if Clock::SetMode() has changed the
  // mode.
  bool IsMockTimeMode() const;

  // A name's id is its Hash(), plus 1 for each collision. Registering a name
  // again returns the same id. These need no config and no instance.
  static uint64_t RegisterChannel(const std::string& channel);
  static uint64_t RegisterTaskName(const std::string& task_name);

  // These return "" for an unknown id.
  static std::string GetChannelById(uint64_t id);
  static std::string GetTaskNameById(uint64_t id);

 private:
  proto::CyberConfig config_;
  std::atomic<bool> is_reality_mode_{true};

  DECLARE_SINGLETON(GlobalData)
};

}  // namespace common
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_COMMON_GLOBAL_DATA_H_
