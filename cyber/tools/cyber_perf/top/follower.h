#ifndef CYBER_TOOLS_CYBER_PERF_TOP_FOLLOWER_H_
#define CYBER_TOOLS_CYBER_PERF_TOP_FOLLOWER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Follows the traces in a directory while they grow, rotate, appear and vanish.
// Memory stays bounded however long it runs. Not thread-safe.
class Follower {
 public:
  // Of the options, the horizon, the clock offsets, the range and the name
  // filter apply.
  Follower(std::string directory, AnalysisOptions options);
  ~Follower();

  // Reports on what was written since the previous call; the first call, on the
  // last second or so of what is there already. Channels and tasks that have
  // gone quiet stay listed, with counts of 0. A directory without traces gives
  // an empty report. Never waits for data.
  //
  // It is an error if the directory cannot be read or a limit is passed.
  absl::StatusOr<Report> Poll();

 private:
  class Reading;

  const std::string directory_;
  const AnalysisOptions options_;
  std::unique_ptr<Reading> reading_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TOP_FOLLOWER_H_
