#include "cyber/common/global_data.h"

#include <map>
#include <mutex>

#include "cyber/common/util.h"

namespace apollo {
namespace cyber {
namespace common {
namespace {

std::mutex mutex;
auto& names = *new std::map<uint64_t, std::string>;

}  // namespace

GlobalData::GlobalData() = default;

uint64_t GlobalData::RegisterChannel(const std::string& name) {
  const std::lock_guard<std::mutex> lock(mutex);
  return names.emplace(Hash(name), name).first->first;
}

std::string GlobalData::GetChannelById(uint64_t id) {
  const std::lock_guard<std::mutex> lock(mutex);
  return names.count(id) == 0 ? "" : names[id];
}

uint64_t GlobalData::RegisterTaskName(const std::string& name) {
  return RegisterChannel(name);
}

std::string GlobalData::GetTaskNameById(uint64_t id) {
  return GetChannelById(id);
}

}  // namespace common
}  // namespace cyber
}  // namespace apollo
