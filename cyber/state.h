#ifndef CYBER_STATE_H_
#define CYBER_STATE_H_

// These track the life cycle of the process. Every function is thread-safe, and
// all but WaitForShutdown() may be called from a signal handler.

#include <cstdint>

namespace apollo {
namespace cyber {

enum State : std::uint8_t {
  STATE_UNINITIALIZED = 0,
  STATE_INITIALIZED,
  STATE_SHUTTING_DOWN,
  STATE_SHUTDOWN,
};

State GetState();
void SetState(const State& state);

inline bool OK() { return GetState() == STATE_INITIALIZED; }
inline bool IsShutdown() { return GetState() >= STATE_SHUTTING_DOWN; }

// Returns within 20 ms of IsShutdown() becoming true.
void WaitForShutdown();

// Sends SIGINT to this process. The program must install the handler itself.
void AsyncShutdown();

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_STATE_H_
