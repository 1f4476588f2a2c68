#ifndef CYBER_TOOLS_CYBER_PERF_VERSION_H_
#define CYBER_TOOLS_CYBER_PERF_VERSION_H_

namespace apollo::cyber::perf {

// `cyber_perf --version` prints this, and the installer reads it from this
// file.
inline constexpr char kVersion[] = "0.3.0";

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_VERSION_H_
