#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_ARCHIVE_DEFECT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_ARCHIVE_DEFECT_H_

#include <string>

namespace apollo::cyber::perf {

// Why a compressed file could not be unpacked to its end.
struct ArchiveDefect {
  // Whether its end is merely missing. Otherwise any byte that it gave may be
  // wrong, since damage can go unnoticed until the checksum.
  bool is_cut = false;
  // Says so to the user, without the path.
  std::string text;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_ARCHIVE_DEFECT_H_
