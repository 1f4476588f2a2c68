#include "cyber/faults/trial_process.h"

#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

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

bool MountTmpfs(const std::filesystem::path& directory, int mebibytes) {
  const std::string user = "0 " + std::to_string(geteuid()) + " 1";
  const std::string group = "0 " + std::to_string(getegid()) + " 1";
  if (unshare(CLONE_NEWNS | (geteuid() == 0 ? 0 : CLONE_NEWUSER)) != 0) {
    return false;
  }
  if (geteuid() != 0) {
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << user;
    std::ofstream("/proc/self/gid_map") << group;
  }
  const std::string size = "size=" + std::to_string(mebibytes) + 'm';
  return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
         mount("tmpfs", directory.c_str(), "tmpfs", 0, size.c_str()) == 0;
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
