#include "cyber/event/runtime/perf_settings.h"

#include <strings.h>

#include <algorithm>

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr uint32_t kMaxBufferMb = 4096;

bool IsSet(const char* value) { return value != nullptr && *value != '\0'; }

// Applies a value of CYBER_PERF. Returns false if it is not a known one.
bool ApplyMode(const char* mode, proto::PerfConf* conf) {
  if (strcasecmp(mode, "off") == 0) {
    conf->set_enable(false);
    return true;
  }
  if (strcasecmp(mode, "full") == 0) {
    conf->set_format(proto::PerfConf::COMPACT);
    mode = "all";
  }
  for (const auto type : {proto::SCHED, proto::TRANSPORT, proto::ALL}) {
    if (strcasecmp(mode, proto::PerfType_Name(type).c_str()) == 0) {
      conf->set_enable(true);
      conf->set_type(type);
      return true;
    }
  }
  return false;
}

// Only finished parts can be deleted, so a limit on the directory needs parts
// that are small beside it. By default, the open ones of 25 processes take less
// than half of it.
uint64_t MaxPartBytes(const proto::PerfConf& conf) {
  constexpr uint64_t kSmallestDefault = 128 << 10;
  const uint64_t part = uint64_t{conf.max_file_mb()} << 20;
  const uint64_t directory = uint64_t{conf.max_dir_mb()} << 20;
  if (directory == 0) {
    return part;
  }
  return part != 0 ? std::min(part, directory / 4)
                   : std::max(directory / 64, kSmallestDefault);
}

}  // namespace

PerfSettings ResolveSettings(const proto::PerfConf& conf, const char* mode,
                             const char* directory) {
  PerfSettings settings;
  proto::PerfConf chosen = conf;
  if (IsSet(mode) && !ApplyMode(mode, &chosen)) {
    settings.warnings.push_back(
        std::string("CYBER_PERF=") + mode +
        " is not off, sched, transport, all or full; it is ignored");
  }
  if (chosen.buffer_mb() < 1 || chosen.buffer_mb() > kMaxBufferMb) {
    chosen.clear_buffer_mb();
    settings.warnings.push_back(
        "buffer_mb: " + std::to_string(conf.buffer_mb()) +
        " is not from 1 to " + std::to_string(kMaxBufferMb) + "; using " +
        std::to_string(chosen.buffer_mb()));
  }

  const proto::PerfType type = chosen.type();
  settings.enable = chosen.enable();
  settings.sched = type == proto::SCHED || type == proto::ALL;
  settings.transport = type == proto::TRANSPORT || type == proto::ALL;

  RecorderOptions& options = settings.options;
  options.directory = IsSet(directory) ? directory : chosen.output_dir();
  options.pool_bytes = size_t{chosen.buffer_mb()} << 20;
  options.format = chosen.format() == proto::PerfConf::COMPACT
                       ? TraceFormat::kCompact
                       : TraceFormat::kText;
  settings.measure_usage =
      chosen.measure_usage() && options.format == TraceFormat::kCompact;
  options.crash_safe = chosen.crash_safe();
  options.block_when_full = chosen.on_full() == proto::PerfConf::BLOCK;
  options.retention = {chosen.max_files(), chosen.max_marked_files(),
                       uint64_t{chosen.max_dir_mb()} << 20};
  options.max_part_bytes = MaxPartBytes(chosen);
  return settings;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
