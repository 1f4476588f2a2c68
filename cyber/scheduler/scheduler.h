#ifndef CYBER_SCHEDULER_SCHEDULER_H_
#define CYBER_SCHEDULER_SCHEDULER_H_

#include <string>
#include <thread>
#include <utility>

#include "cyber/proto/cyber_conf.pb.h"

namespace apollo {
namespace cyber {
namespace scheduler {

// Applies `scheduler_conf` to the library's own threads. Thread-safe.
class Scheduler {
 public:
  explicit Scheduler(proto::SchedulerConf conf) : conf_(std::move(conf)) {}

  // Gives `thread` the `process_level_cpuset`, if there is one. A failure is
  // logged.
  void SetProcessLevelCpuset(std::thread* thread) const;

  // Gives `thread` the CPU set, policy and priority of the `threads` entry
  // called `name`, if there is one. What cannot be applied is logged, and the
  // thread runs on without it. Only SCHED_FIFO and SCHED_RR have a priority.
  void SetInnerThreadAttr(const std::string& name, std::thread* thread) const;

  // Returns how many threads Async() has: `default_proc_num`, but at least two.
  unsigned TaskPoolSize() const;

 private:
  const proto::SchedulerConf conf_;
};

}  // namespace scheduler
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_SCHEDULER_SCHEDULER_H_
