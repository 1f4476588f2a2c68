#pragma once

#include <cstdint>

namespace apollo {
namespace cyber {

enum State : std::uint8_t {
  STATE_UNINITIALIZED,
  STATE_INITIALIZED,
  STATE_SHUTTING_DOWN,
  STATE_SHUTDOWN,
};

inline State GetState() { return STATE_INITIALIZED; }
inline bool OK() { return true; }
inline bool IsShutdown() { return false; }

}  // namespace cyber
}  // namespace apollo
