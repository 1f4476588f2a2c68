#include "cyber/scheduler/scheduler.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <sstream>
#include <system_error>

#include "cyber/common/log.h"

namespace apollo {
namespace cyber {
namespace scheduler {

namespace {

// Reads a list such as "0-3,6".
bool ParseCpuset(const std::string& text, cpu_set_t* cpus) {
  CPU_ZERO(cpus);
  std::istringstream list(text + ',');
  while (list.peek() != EOF) {
    int first = 0;
    char separator = 0;
    list >> first >> separator;
    int last = first;
    if (separator == '-') {
      list >> last >> separator;
    }
    if (!list || separator != ',' || first < 0 || last < first ||
        last >= CPU_SETSIZE) {
      return false;
    }
    for (int cpu = first; cpu <= last; ++cpu) {
      CPU_SET(cpu, cpus);
    }
  }
  return true;
}

std::string DescribeError(int error) {
  return error == 0 ? "" : std::generic_category().message(error);
}

// These return what went wrong, or "".
std::string SetCpuset(pthread_t thread, const std::string& cpuset) {
  cpu_set_t cpus;
  if (!ParseCpuset(cpuset, &cpus)) {
    return "expected a list such as 0-3,6";
  }
  return DescribeError(pthread_setaffinity_np(thread, sizeof(cpus), &cpus));
}

std::string SetPolicy(pthread_t thread, const std::string& name, int priority) {
  sched_param param{};
  if (name == "SCHED_OTHER") {
    return DescribeError(pthread_setschedparam(thread, SCHED_OTHER, &param));
  }
  if (name != "SCHED_FIFO" && name != "SCHED_RR") {
    return "expected SCHED_OTHER, SCHED_FIFO or SCHED_RR";
  }
  param.sched_priority = priority;
  return DescribeError(pthread_setschedparam(
      thread, name == "SCHED_FIFO" ? SCHED_FIFO : SCHED_RR, &param));
}

}  // namespace

void Scheduler::SetProcessLevelCpuset(std::thread* thread) const {
  const std::string& cpuset = conf_.process_level_cpuset();
  if (!cpuset.empty()) {
    const std::string error = SetCpuset(thread->native_handle(), cpuset);
    AERROR_IF(!error.empty()) << "A thread cannot have process_level_cpuset \""
                              << cpuset << "\": " << error;
  }
}

void Scheduler::SetInnerThreadAttr(const std::string& name,
                                   std::thread* thread) const {
  for (const auto& entry : conf_.threads()) {
    if (thread == nullptr || entry.name() != name) {
      continue;
    }
    if (!entry.cpuset().empty()) {
      const std::string error =
          SetCpuset(thread->native_handle(), entry.cpuset());
      AERROR_IF(!error.empty()) << "Thread " << name << " cannot have cpuset \""
                                << entry.cpuset() << "\": " << error;
    }
    if (!entry.policy().empty()) {
      const std::string error =
          SetPolicy(thread->native_handle(), entry.policy(), entry.prio());
      AERROR_IF(!error.empty())
          << "Thread " << name << " cannot have policy \"" << entry.policy()
          << "\" with prio " << entry.prio() << ": " << error;
    }
  }
}

unsigned Scheduler::TaskPoolSize() const {
  return std::max(2U, conf_.default_proc_num());
}

}  // namespace scheduler
}  // namespace cyber
}  // namespace apollo
