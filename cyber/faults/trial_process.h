#ifndef CYBER_FAULTS_TRIAL_PROCESS_H_
#define CYBER_FAULTS_TRIAL_PROCESS_H_

// Sets up and waits for the child processes in which the trials record.

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <string>

#include "cyber/proto/perf_conf.pb.h"

#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace faults {

using Encoding = proto::PerfConf::Format;

// Returns the wait status of `child`. Fails the trial if the child has not
// ended within `timeout`.
int RequireExit(pid_t child,
                std::chrono::seconds timeout = std::chrono::seconds(120));

// Mounts an empty filesystem that only this process and its children see.
// Returns false, with the cause in errno, if the system does not allow that.
bool MountTmpfs(const std::filesystem::path& directory, int mebibytes);

// Holds a config file and a directory for traces, and removes both when it is
// destroyed.
class TrialDirectory {
 public:
  // `perf_conf` has the other fields of the config's section of that name.
  TrialDirectory(Encoding format, const std::string& perf_conf);

  // Makes this process use both. Call it before the first event.
  void UseInThisProcess() const;

  std::filesystem::path traces() const { return root_.path() + "/traces"; }

 private:
  const test_support::TemporaryDirectory root_;
};

}  // namespace faults
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_FAULTS_TRIAL_PROCESS_H_
