#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_GIVEN_OFFSETS_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_GIVEN_OFFSETS_H_

#include <cstdint>
#include <string>
#include <vector>

namespace apollo::cyber::perf {

// What the user knows of the machines' clocks. It is taken as exact.
struct GivenOffsets {
  struct Host {
    // A host's name, the beginning of a machine id, or the name of a folder of
    // traces that lack their .meta files.
    std::string name;
    // How far its clock is ahead of the reference.
    int64_t offset_ns = 0;
  };

  std::vector<Host> hosts = {};
  // Whether all other machines have the reference's time, as under PTP.
  bool others_agree = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_GIVEN_OFFSETS_H_
