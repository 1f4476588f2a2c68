#ifndef CYBER_TOOLS_CYBER_PERF_ANALYSIS_FOLLOWER_H_
#define CYBER_TOOLS_CYBER_PERF_ANALYSIS_FOLLOWER_H_

#include <memory>
#include <string>

#include "cyber/tools/cyber_perf/analysis/options.h"
#include "cyber/tools/cyber_perf/analysis/report.pb.h"

namespace apollo {
namespace cyber {
namespace perf {

// Follows the traces in a directory while they grow, rotate, appear and vanish.
// Memory stays bounded however long it runs. Not thread-safe.
class Follower {
 public:
  // Of the options, the horizon, the range and the name filter apply.
  Follower(std::string directory, AnalysisOptions options);
  ~Follower();

  // Reports on what was written since the previous call; the first call, on the
  // last second or so of what is there already. Channels and tasks that have
  // gone quiet stay listed, with counts of 0. A directory without traces gives
  // an empty report. Never waits for data.
  //
  // Returns false, with the cause in `error`, if the directory cannot be read
  // or a limit is passed.
  bool Poll(Report* report, std::string* error);

 private:
  class Session;

  const std::string directory_;
  const AnalysisOptions options_;
  std::unique_ptr<Session> session_;
};

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_ANALYSIS_FOLLOWER_H_
