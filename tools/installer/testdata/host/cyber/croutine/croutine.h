#pragma once

#include <ucontext.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

namespace apollo {
namespace cyber {
namespace croutine {

enum class RoutineState { READY = 0, DATA_WAIT = 4 };

class CRoutine {
 public:
  static CRoutine* GetCurrentRoutine();
  static void Yield(RoutineState state);

  // It calls `body` again and again, and waits for a notification in between.
  CRoutine(
      uint64_t id, int processor, std::function<void()> body = [] {});

  uint64_t id() const { return id_; }
  int processor_id() const { return processor_; }
  RoutineState state() const { return state_; }
  void SetUpdateFlag() { state_ = RoutineState::READY; }
  void Resume();

 private:
  static void Run();
  void SwapContext() { swapcontext(&resumer_, &own_); }

  uint64_t id_;
  int processor_;
  std::function<void()> body_;
  std::atomic<RoutineState> state_{RoutineState::DATA_WAIT};
  std::vector<char> stack_ = std::vector<char>(1 << 18);
  ucontext_t own_;
  ucontext_t resumer_;
};

}  // namespace croutine
}  // namespace cyber
}  // namespace apollo
