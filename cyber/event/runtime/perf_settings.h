#ifndef CYBER_EVENT_RUNTIME_PERF_SETTINGS_H_
#define CYBER_EVENT_RUNTIME_PERF_SETTINGS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/proto/perf_conf.pb.h"

#include "cyber/event/runtime/recorder.h"

namespace apollo {
namespace cyber {
namespace event {

// The settings that result from the config and the environment.
struct PerfSettings {
  bool enable = false;
  bool sched = false;
  bool transport = false;
  bool measure_usage = false;
  RecorderOptions options;
  // Each message names an invalid value, and says what is used instead.
  std::vector<std::string> warnings;
};

// `mode` and `directory` are the values of CYBER_PERF and CYBER_PERF_DIR, which
// override `conf` unless they are null or empty. This does not touch the disk,
// so `options.directory` is returned unresolved.
PerfSettings ResolveSettings(const proto::PerfConf& conf, const char* mode,
                             const char* directory);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_PERF_SETTINGS_H_
