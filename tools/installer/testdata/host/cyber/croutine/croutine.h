#pragma once

#include <cstdint>

namespace apollo {
namespace cyber {
namespace croutine {

enum class RoutineState { READY = 0, DATA_WAIT = 4 };

class CRoutine {
 public:
  static CRoutine* GetCurrentRoutine() { return nullptr; }

  CRoutine(uint64_t id, int processor) : id_(id), processor_(processor) {}

  uint64_t id() const { return id_; }
  int processor_id() const { return processor_; }
  RoutineState state() const { return state_; }
  void SetUpdateFlag() { state_ = RoutineState::READY; }
  void Resume();

 private:
  void SwapContext() { state_ = RoutineState::DATA_WAIT; }

  uint64_t id_;
  int processor_;
  RoutineState state_ = RoutineState::DATA_WAIT;
};

}  // namespace croutine
}  // namespace cyber
}  // namespace apollo
