#include "cyber/faults/trial_process.h"

#include <cstdlib>

#include "cyber/benchmarks/harness.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/subprocess.h"

namespace apollo {
namespace cyber {
namespace faults {

int RequireExit(pid_t child, std::chrono::seconds timeout) {
  const int status = test_support::WaitOrKill(child, timeout);
  benchmarks::Require(status != test_support::kNoStatus, "a child ends");
  return status;
}

TrialDirectory::TrialDirectory(Encoding format, const std::string& perf_conf) {
  std::filesystem::create_directory(traces());
  std::filesystem::create_directory(root_.path() + "/conf");
  test_support::WriteFile(
      root_.path() + "/conf/cyber.pb.conf",
      "perf_conf { format: " + proto::PerfConf::Format_Name(format) + ' ' +
          perf_conf + " }");
}

void TrialDirectory::UseInThisProcess() const {
  setenv("CYBER_PATH", root_.path().c_str(), 1);
  setenv("CYBER_PERF", "all", 1);
  setenv("CYBER_PERF_DIR", traces().c_str(), 1);
}

}  // namespace faults
}  // namespace cyber
}  // namespace apollo
