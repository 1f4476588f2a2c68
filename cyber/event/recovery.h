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
// These functions leave live processes alone, and act only on this user's
// buffers. Any number of threads and processes may call them at once. If a
// caller is killed part-way, the next call finishes the job.

// Describes the buffer that one dead process left behind.
struct Orphan {
  std::string buffer_path;
  // The next four fields may be unset if there is an error.
  std::string trace_path;  // The .data file that the events belong to.
  std::string process_name;
  int pid = 0;
  uint64_t events = 0;  // How many recorded events had not reached the trace.
  // Says why the buffer cannot be recovered. It is empty if all is well.
  std::string error;
};

// Lists what Recover() would work on, and changes nothing.
std::vector<Orphan> FindOrphans(const std::string& trace_directory,
                                const std::string& pool_directory = "/dev/shm");

// Appends each buffer's events to its trace, closes the trace and removes the
// buffer. A buffer with an error is left in place.
std::vector<Orphan> Recover(const std::string& trace_directory,
                            const std::string& pool_directory = "/dev/shm");

// Recovers the buffers of any directory whose trace cannot be found, because it
// is in another container or has been deleted. Each becomes the next part of
// its trace, in `out_directory`, which is created if need be.
std::vector<Orphan> RecoverElsewhere(
    const std::string& out_directory,
    const std::string& pool_directory = "/dev/shm");

// Does what Recover() does, and also removes buffers that would otherwise fill
// shared memory. A recorder calls this when it starts. While space is short, it
// recovers other directories too. It removes:
//  - this directory's damaged buffers, except those of another release and
//    files of an impossible size;
//  - the oldest buffers that only RecoverElsewhere() could recover, while space
//    is short;
//  - this directory's buffers that could not be written out, for example
//    because the disk is full. It keeps the oldest three for another try.
std::vector<Orphan> RecoverAndTidy(const std::string& trace_directory,
                                   const std::string& pool_directory);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RECOVERY_H_
