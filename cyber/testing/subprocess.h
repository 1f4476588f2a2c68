#ifndef CYBER_TESTING_SUBPROCESS_H_
#define CYBER_TESTING_SUBPROCESS_H_

// Runs a function or another program in a child process.
//
//   const pid_t child = Spawn([] { Exec({"ls", "-l"}); });
//   EXPECT_EQ(WaitForExit(child), 0);

#include <sys/resource.h>
#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace apollo {
namespace cyber {
namespace test_support {

// Forks a child that runs `program` and then calls std::exit(0), so exit
// handlers run. For another status, or to skip the handlers, `program` calls
// std::exit() or _exit() itself. Aborts with a message if the fork fails.
pid_t Spawn(const std::function<void()>& program);

// Replaces this process with `command`, whose first element is looked up on
// PATH. Exits with 127 and a message if that fails.
[[noreturn]] void Exec(std::vector<std::string> command);

// The wait functions return this when they have no exit status to give.
constexpr int kNoStatus = -1;

// Waits for `child` to end and returns its status as waitpid() gives it, which
// is 0 for success. Fills in `usage` if it is not null.
int WaitForExit(pid_t child, rusage* usage = nullptr);

// Like WaitForExit(), but kills a child that still runs after `timeout`, and
// then returns kNoStatus.
int WaitOrKill(pid_t child, std::chrono::nanoseconds timeout);

}  // namespace test_support
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TESTING_SUBPROCESS_H_
