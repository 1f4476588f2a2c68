// Tests which CPUs, policy and nice value the libraries' threads get.

#include <linux/capability.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/os/own_thread.h"
#include "cyber/event/testing/program_fixture.h"
#include "cyber/task/task.h"
#include "cyber/testing/eventually.h"
#include "cyber/timer/prepare_process.h"
#include "cyber/timer/testing/own_threads.h"

namespace apollo {
namespace cyber {
namespace {

constexpr char kRestarted[] = "THREAD_SCHEDULING_TEST_RESTARTED";

struct Scheduling {
  // 0 means the calling thread.
  static Scheduling Of(pid_t thread) {
    Scheduling result;
    cpu_set_t cpus;
    EXPECT_EQ(sched_getaffinity(thread, sizeof(cpus), &cpus), 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &cpus)) {
        result.cpus.push_back(cpu);
      }
    }
    sched_param param = {};
    EXPECT_EQ(sched_getparam(thread, &param), 0);
    result.policy = sched_getscheduler(thread);
    result.priority = param.sched_priority;
    result.nice = getpriority(PRIO_PROCESS, thread);
    return result;
  }

  Scheduling On(int cpu) const { return {{cpu}, policy, priority, nice}; }
  Scheduling With(int new_policy, int new_priority = 0) const {
    return {cpus, new_policy, new_priority, nice};
  }
  Scheduling Nicer() const { return {cpus, policy, priority, nice + 3}; }

  // Returns false if the calling thread may not have this.
  bool Take() const {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const int cpu : cpus) {
      CPU_SET(cpu, &set);
    }
    const sched_param param = {priority};
    return sched_setaffinity(0, sizeof(set), &set) == 0 &&
           setpriority(PRIO_PROCESS, 0, nice) == 0 &&
           sched_setscheduler(0, policy, &param) == 0;
  }

  std::string ToString() const {
    return "cpus " + testing::PrintToString(cpus) + ", policy " +
           std::to_string(policy) + ", priority " + std::to_string(priority) +
           ", nice " + std::to_string(nice);
  }

  std::vector<int> cpus;
  int policy = SCHED_OTHER;
  int priority = 0;
  int nice = 0;
};

void ExpectThreads(const std::string& name, const Scheduling& expected) {
  const size_t count = name == "async" ? 2 : 1;
  ASSERT_TRUE(test_support::Eventually([&] {
    return ThreadsNamed(name).size() == count;
  })) << name;
  for (const pid_t thread : ThreadsNamed(name)) {
    EXPECT_EQ(Scheduling::Of(thread).ToString(), expected.ToString()) << name;
  }
}

void StartAllThreads() {
  event::Send(0);
  FireATimer();
}

void ExpectAllThreads(const Scheduling& expected) {
  ExpectThreads("timer", expected);
  ExpectThreads("async", expected);
  ExpectThreads("perf_io", expected.With(SCHED_BATCH));
  ExpectThreads("perf_janitor", expected.With(SCHED_BATCH));
}

void OnThreadWith(const Scheduling& scheduling,
                  const std::function<void()>& function) {
  std::thread([&] {
    ASSERT_TRUE(scheduling.Take());
    function();
  }).join();
}

// The calling thread, and those that it starts, become unprivileged.
void DropPrivileges() {
  __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};
  ASSERT_EQ(syscall(SYS_capset, &header, none), 0);
  const rlimit zero = {};
  ASSERT_EQ(setrlimit(RLIMIT_NICE, &zero), 0);
}

class ThreadSchedulingTest : public event::ProgramTest {
 protected:
  ThreadSchedulingTest() { ConfigureScheduler(""); }

  // The braces end `perf_conf` and begin the next section.
  void ConfigureScheduler(const std::string& conf) {
    Configure("enable: true max_files: 9 } scheduler_conf { " + conf);
  }

  const Scheduling start_ = Scheduling::Of(0);
  const int first_cpu_ = start_.cpus.front();
  const int last_cpu_ = start_.cpus.back();
};

class PrivilegedSchedulingTest : public ThreadSchedulingTest {
 protected:
  void SetUp() override {
    bool is_privileged = false;
    std::thread([&] {
      is_privileged = control_.Take() && start_.Take();
    }).join();
    if (!is_privileged) {
      GTEST_SKIP() << "This needs real-time priorities and CAP_SYS_NICE.";
    }
  }

  const Scheduling control_ = start_.On(last_cpu_).With(SCHED_FIFO, 20).Nicer();
};

TEST_F(PrivilegedSchedulingTest, NothingIsInheritedFromTheStartingThread) {
  Record([&] {
    OnThreadWith(control_, [&] {
      StartAllThreads();
      EXPECT_EQ(Scheduling::Of(0).ToString(), control_.ToString());
    });
    ExpectAllThreads(start_);
  });
}

TEST_F(PrivilegedSchedulingTest, NorFromAMainThreadThatHasChangedItself) {
  Record([&] {
    ASSERT_TRUE(control_.Take());
    PrepareProcess();
    StartAllThreads();
    ExpectAllThreads(start_);
  });
}

// Run() forks, so the program is the child of a real-time thread.
TEST_F(PrivilegedSchedulingTest, NorFromTheThreadThatForked) {
  ASSERT_TRUE(control_.Take());
  Record([&] {
    StartAllThreads();
    ExpectAllThreads(start_);
  });
  ASSERT_TRUE(start_.Take());
}

// The test runs itself again, as taskset, chrt and nice would.
TEST_F(PrivilegedSchedulingTest, ThreadsGetWhatTheProcessStartedWith) {
  if (std::getenv(kRestarted) == nullptr) {
    const pid_t child = event::SpawnChecked([&] {
      ASSERT_TRUE(start_.On(first_cpu_).With(SCHED_RR, 5).Nicer().Take());
      setenv(kRestarted, "", 1);
      unsetenv("XML_OUTPUT_FILE");
      test_support::Exec({"/proc/self/exe", "--gtest_repeat=1",
                          "--gtest_filter=*.ThreadsGetWhatTheProcess*"});
    });
    EXPECT_EQ(test_support::WaitForExit(child), 0);
    return;
  }
  ASSERT_EQ(start_.policy, SCHED_RR);
  Record([&] {
    ASSERT_TRUE(start_.With(SCHED_OTHER).Nicer().Take());
    StartAllThreads();
    ExpectAllThreads(start_);
  });
}

TEST_F(PrivilegedSchedulingTest, AnEntryGoesToTheThreadsOfItsNameAlone) {
  const std::string entry = " cpuset: '" + std::to_string(first_cpu_) +
                            "' policy: 'SCHED_FIFO' prio: 7 }";
  ConfigureScheduler("threads { name: 'timer'" + entry +
                     "threads { name: 'perf_io'" + entry);
  Record([&] {
    OnThreadWith(control_, StartAllThreads);
    const Scheduling configured = start_.On(first_cpu_).With(SCHED_FIFO, 7);
    ExpectThreads("timer", configured);
    ExpectThreads("perf_io", configured);
    ExpectThreads("async", start_);
    ExpectThreads("perf_janitor", start_.With(SCHED_BATCH));
  });
}

TEST_F(ThreadSchedulingTest, TheProcessLevelCpusetAppliesUnlessAnEntryHasOne) {
  ConfigureScheduler("process_level_cpuset: '" + std::to_string(first_cpu_) +
                     "' threads { name: 'async' cpuset: '" +
                     std::to_string(last_cpu_) + "' }");
  Record([&] {
    StartAllThreads();
    ExpectThreads("timer", start_.On(first_cpu_));
    ExpectThreads("perf_io", start_.On(first_cpu_).With(SCHED_BATCH));
    ExpectThreads("async", start_.On(last_cpu_));
  });
}

// A fork has no configurer at first, and its scheduler applies the
// `process_level_cpuset` to the thread that calls Init().
TEST_F(ThreadSchedulingTest, InAForkThreadsGetTheCpusThatInitHad) {
  ConfigureScheduler("threads { name: 'perf_io' cpuset: '" +
                     std::to_string(last_cpu_) + "' }");
  Record([&] {
    event::SetThreadConfigurer(nullptr);
    ASSERT_TRUE(start_.On(first_cpu_).Take());
    PrepareProcess();
    ASSERT_TRUE(start_.On(last_cpu_).Take());
    PrepareProcess();
    StartAllThreads();
    ExpectThreads("timer", start_.On(first_cpu_));
    ExpectThreads("perf_janitor", start_.On(first_cpu_).With(SCHED_BATCH));
    ExpectThreads("perf_io", start_.On(last_cpu_).With(SCHED_BATCH));
  });
}

TEST_F(ThreadSchedulingTest, InAForkATimerMayStartBeforeInit) {
  ConfigureScheduler("threads { name: 'timer' cpuset: '" +
                     std::to_string(first_cpu_) + "' }");
  Record([&] {
    event::SetThreadConfigurer(nullptr);
    OnThreadWith(start_.On(last_cpu_), FireATimer);
    ExpectThreads("timer", start_.On(first_cpu_));
    ExpectThreads("async", start_);
  });
}

TEST_F(ThreadSchedulingTest, AForkedChildKeepsTheEntryWithoutTheScheduler) {
  ConfigureScheduler("threads { name: 'perf_io' cpuset: '" +
                     std::to_string(last_cpu_) + "' }");
  if (!kMayForkWithThreads) {
    GTEST_SKIP() << "The sanitizer does not support this fork().";
  }
  Record([&] {
    PrepareProcess();
    event::SetThreadConfigurer([](const char*, std::thread*) { std::abort(); });
    ExpectThreads("perf_janitor", start_.With(SCHED_BATCH));
    const pid_t child = event::SpawnChecked([&] {
      event::Send(0);
      ExpectThreads("perf_io", start_.On(last_cpu_).With(SCHED_BATCH));
    });
    EXPECT_EQ(test_support::WaitForExit(child), 0);
  });
}

TEST_F(ThreadSchedulingTest, WithoutPrivilegesOnlyTheNiceValueIsInherited) {
  EXPECT_EQ(Run([&] {
              DropPrivileges();
              OnThreadWith(start_.On(last_cpu_).With(SCHED_BATCH).Nicer(),
                           StartAllThreads);
              ExpectAllThreads(start_.Nicer());
            }),
            0);
  const std::string log = Stderr();
  EXPECT_NE(log.find("keeps the nice value"), std::string::npos) << log;
  EXPECT_EQ(log.find('\n'), log.size() - 1) << log;
}

TEST_F(ThreadSchedulingTest, WithoutPrivilegesThreadsCanBeStartedBeforehand) {
  Record([&] {
    DropPrivileges();
    PrepareProcess();
    TimingWheel::Instance()->Start();
    ASSERT_TRUE(start_.Nicer().Take());
    StartAllThreads();
    ExpectAllThreads(start_);
  });
}

TEST_F(ThreadSchedulingTest, PreparingOpensTheTrace) {
  Record([] {
    PrepareProcess();
    EXPECT_EQ(event::FilesIn(".", ".data").size(), 1U);
  });
}

TEST_F(ThreadSchedulingTest, PreparingWithTracingOffMakesNoFileAndNoThread) {
  Configure("enable: false");
  Record([] {
    const size_t threads = ThreadsNamed("").size();
    PrepareProcess();
    EXPECT_EQ(ThreadsNamed("").size(), threads);
    EXPECT_EQ(event::FilesIn(".", ".data").size(), 0U);
  });
}

}  // namespace
}  // namespace cyber
}  // namespace apollo
