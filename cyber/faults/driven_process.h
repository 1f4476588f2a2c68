#ifndef CYBER_FAULTS_DRIVEN_PROCESS_H_
#define CYBER_FAULTS_DRIVEN_PROCESS_H_

#include <sys/types.h>

#include <cstdint>

#include "cyber/faults/trial_process.h"

namespace apollo {
namespace cyber {
namespace faults {

// A child process that records an EventStream when it is told to, and is killed
// when this object is destroyed. The trial fails unless it is crash-safe.
class DrivenProcess {
 public:
  explicit DrivenProcess(const TrialDirectory& directory);
  ~DrivenProcess();
  DrivenProcess(const DrivenProcess&) = delete;
  DrivenProcess& operator=(const DrivenProcess&) = delete;

  // These return at once. With a hung disk, the events stay in the buffer.
  void Record(uint64_t events) const;
  void RecordWithHungDisk(uint64_t events) const;

  // Waits until all recording calls have returned.
  void Await() const;

 private:
  struct Orders;

  void Obey(const TrialDirectory& directory) const;

  Orders* const orders_;  // It is shared with the child.
  const pid_t pid_;
};

// Undoes RecordWithHungDisk() for all processes of `directory`, dead or alive.
void MendDisk(const TrialDirectory& directory);

}  // namespace faults
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_FAULTS_DRIVEN_PROCESS_H_
