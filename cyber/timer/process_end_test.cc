// Tests how a process ends after its main thread has called pthread_exit().
// GoogleTest would catch the unwinding, so each test runs this file's main()
// again with the name of a program.

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "gtest/gtest.h"

#include "cyber/event/testing/program_fixture.h"
#include "cyber/task/task.h"
#include "cyber/timer/testing/own_threads.h"

namespace apollo {
namespace cyber {
namespace {

using event::CountTo;
using event::Trace;

void SendNext() {
  static std::atomic<uint64_t> seq{0};
  event::Send(seq++);
}

// Gives the process time to end too early.
void Linger() { std::this_thread::sleep_for(std::chrono::milliseconds(350)); }

int Await(pid_t child) {
  return test_support::WaitOrKill(child, std::chrono::seconds(20));
}

void UseEveryThread() {
  SendNext();
  FireATimer();
}

void AfterMainThread(const std::function<void()>& function) {
  std::thread([function, main_thread = pthread_self()] {
    pthread_join(main_thread, nullptr);
    function();
  }).detach();
}

// The main thread runs one of these and then ends. An exit handler sends one
// more message.
const std::map<std::string, void (*)()>& Programs() {
  static const std::map<std::string, void (*)()> programs = {
      {"idle", UseEveryThread},
      {"thread",
       [] {
         UseEveryThread();
         AfterMainThread([] {
           Linger();
           SendNext();
         });
       }},
      {"late start", [] { AfterMainThread(UseEveryThread); }},
      {"job",
       [] {
         Async([] {
           Linger();
           SendNext();
         });
       }},
      {"one-shot",
       [] {
         static Timer timer(350, SendNext, /*oneshot=*/true);
         timer.Start();
       }},
      {"periodic",
       [] {
         static int calls = 0;
         static Timer timer;
         const auto callback = [] {
           SendNext();
           if (++calls == 3) {
             timer.Stop();
           }
         };
         timer.SetTimerOption({150, callback, /*once=*/false});
         timer.Start();
       }},
      {"terminated",
       [] {
         static Timer timer(
             1, [] {}, /*oneshot=*/false);
         timer.Start();
         AfterMainThread([] { kill(getpid(), SIGTERM); });
       }},
      {"terminated in a handler",
       [] {
         UseEveryThread();
         std::atexit([] { raise(SIGTERM); });
       }},
      {"fork",
       [] {
         UseEveryThread();
         std::thread([] {
           const pid_t child = fork();
           if (child == 0) {
             UseEveryThread();
           } else if (Await(child) != 0) {
             _exit(1);
           }
         }).join();
       }},
  };
  return programs;
}

class ProcessEndTest : public event::ProgramTest {
 protected:
  ProcessEndTest() { Configure("enable: true max_files: 9"); }

  void SetUp() override {
#ifdef __SANITIZE_THREAD__
    GTEST_SKIP() << "ThreadSanitizer's own thread keeps any process alive.";
#endif
  }

  void ExpectStatus(const std::string& program, int status) {
    Record([&] {
      EXPECT_EQ(Await(test_support::Spawn([&] {
                  test_support::Exec({"/proc/self/exe", "run", program});
                })),
                status);
    });
  }

  void ExpectToEndHavingSent(const std::string& program, uint64_t messages) {
    ExpectStatus(program, 0);
    const Trace trace(dir());
    ASSERT_TRUE(trace.IsComplete());
    EXPECT_EQ(trace.parts[0].meta.command(), "/proc/self/exe run " + program);
    EXPECT_EQ(trace.seqs, CountTo(messages + 1));
  }
};

TEST_F(ProcessEndTest, IdleThreadsOfOursDoNotKeepItAlive) {
  ExpectToEndHavingSent("idle", 1);
}

TEST_F(ProcessEndTest, ItIsTracedWhileAThreadOfTheProgramLives) {
  ExpectToEndHavingSent("thread", 2);
}

TEST_F(ProcessEndTest, OurThreadsMayStartAfterTheMainThreadHasEnded) {
  ExpectToEndHavingSent("late start", 1);
}

TEST_F(ProcessEndTest, ItWaitsForAJobOfAsync) {
  ExpectToEndHavingSent("job", 1);
}

TEST_F(ProcessEndTest, ItWaitsForAOneShotTimerToFire) {
  ExpectToEndHavingSent("one-shot", 1);
}

TEST_F(ProcessEndTest, ItWaitsForAPeriodicTimerToBeStopped) {
  ExpectToEndHavingSent("periodic", 3);
}

TEST_F(ProcessEndTest, SigtermEndsItWhileATimerRuns) {
  ExpectStatus("terminated", SIGTERM);
}

TEST_F(ProcessEndTest, SigtermEndsItInAnExitHandler) {
  Configure("enable: false");
  ExpectStatus("terminated in a handler", SIGTERM);
}

TEST_F(ProcessEndTest, AForkedChildEndsWithTheThreadThatForked) {
  if (!kMayForkWithThreads) {
    GTEST_SKIP() << "The sanitizer does not support this fork().";
  }
  ExpectStatus("fork", 0);
  const Trace trace(dir());
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.parts.size(), 2U);
}

}  // namespace
}  // namespace cyber
}  // namespace apollo

int main(int argc, char** argv) {
  if (argc == 3 && std::string(argv[1]) == "run") {
    std::atexit(apollo::cyber::SendNext);
    apollo::cyber::Programs().at(argv[2])();
    pthread_exit(nullptr);
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
