#include "cyber/common/global_data.h"

#include "cyber/common/config_file.h"
#include "cyber/common/log.h"
#include "cyber/common/name_registry.h"

namespace apollo {
namespace cyber {
namespace common {

namespace {

// The registries are initialised at compile time and never destroyed, because
// events are recorded until the process ends. A function-local static would not
// do, as a forked child could find its initialisation lock held.
union NeverDestroyedRegistry {
  constexpr NeverDestroyedRegistry() : names() {}
  ~NeverDestroyedRegistry() {}
  NameRegistry names;
} channels, tasks;

}  // namespace

GlobalData::GlobalData() {
  std::string problem;
  if (!ReadConfigFile(ConfigPath(), &config_, &problem)) {
    AERROR << problem << " (the whole file is ignored, and the defaults apply)";
  } else if (!problem.empty()) {
    AWARN << problem;
  }
  is_reality_mode_ = config_.run_mode_conf().run_mode() == proto::MODE_REALITY;
}

bool GlobalData::IsMockTimeMode() const {
  return config_.run_mode_conf().clock_mode() == proto::MODE_MOCK;
}

uint64_t GlobalData::RegisterChannel(const std::string& channel) {
  return channels.names.Register(channel, Hash(channel));
}

uint64_t GlobalData::RegisterTaskName(const std::string& task_name) {
  return tasks.names.Register(task_name, Hash(task_name));
}

std::string GlobalData::GetChannelById(uint64_t id) {
  return channels.names.Find(id);
}

std::string GlobalData::GetTaskNameById(uint64_t id) {
  return tasks.names.Find(id);
}

}  // namespace common
}  // namespace cyber
}  // namespace apollo
