#pragma once

#include <cstdint>
#include <string>

#include "cyber/proto/cyber_conf.pb.h"

#include "cyber/common/macros.h"

namespace apollo {
namespace cyber {
namespace common {

class GlobalData {
 public:
  const proto::CyberConfig& Config() const { return config_; }
  bool IsRealityMode() const { return reality_; }
  bool IsMockTimeMode() const { return false; }
  void EnableSimulationMode() { reality_ = false; }
  void DisableSimulationMode() { reality_ = true; }

  static uint64_t RegisterChannel(const std::string& name);
  static uint64_t RegisterTaskName(const std::string& name);
  static std::string GetChannelById(uint64_t id);
  static std::string GetTaskNameById(uint64_t id);

 private:
  proto::CyberConfig config_;
  bool reality_ = true;

  DECLARE_SINGLETON(GlobalData)
};

}  // namespace common
}  // namespace cyber
}  // namespace apollo
