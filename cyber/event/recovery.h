#ifndef CYBER_EVENT_RECOVERY_H_
#define CYBER_EVENT_RECOVERY_H_

#include <cstdint>
#include <string>
#include <vector>

namespace apollo {
namespace cyber {
namespace event {

// Finishes the traces of processes that died while recording with `crash_safe`.
//
//   for (const Orphan& orphan : Recover("traces")) {
//     if (!orphan.error.empty()) { ... }
//   }
//
// These leave live processes alone and act only on this user's buffers. Any
// number of threads and processes may call them at once, and a caller may be
// killed at any moment: the next call finishes the job.

// The buffer that one dead process left.
struct Orphan {
  std::string buffer_path;
  // The rest may be empty if there is an error.
  std::string trace_path;  // The .data file that the events belong to.
  std::string process_name;
  int pid = 0;
  uint64_t events = 0;  // Accepted, but not in the trace when it died.
  // Why it cannot be recovered, as a whole sentence; "" if it can, or was.
  std::string error;
};

// Lists what Recover() would work on, and changes nothing.
std::vector<Orphan> FindOrphans(const std::string& trace_directory,
                                const std::string& pool_directory = "/dev/shm");

// Appends the events to their traces, closes those and removes the buffers. A
// buffer with an error stays.
std::vector<Orphan> Recover(const std::string& trace_directory,
                            const std::string& pool_directory = "/dev/shm");

// What a starting recorder does, so that shared memory cannot fill up:
// Recover(), but removes damaged buffers too, those of any directory whose
// trace is gone, and all but the oldest three that the disk will not take.
std::vector<Orphan> RecoverAndTidy(const std::string& trace_directory,
                                   const std::string& pool_directory);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RECOVERY_H_
