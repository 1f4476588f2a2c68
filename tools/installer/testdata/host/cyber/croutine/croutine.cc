#include "cyber/croutine/croutine.h"

#include <utility>

namespace apollo {
namespace cyber {
namespace croutine {

static thread_local CRoutine* current = nullptr;

CRoutine::CRoutine(uint64_t id, int processor, std::function<void()> body)
    : id_(id), processor_(processor), body_(std::move(body)) {
  getcontext(&own_);
  own_.uc_stack.ss_sp = stack_.data();
  own_.uc_stack.ss_size = stack_.size();
  makecontext(&own_, &CRoutine::Run, 0);
}

CRoutine* CRoutine::GetCurrentRoutine() { return current; }

void CRoutine::Yield(RoutineState state) {
  CRoutine* const self = current;
  self->state_ = state;
  swapcontext(&self->own_, &self->resumer_);
}

void CRoutine::Run() {
  for (CRoutine* const self = current;; Yield(RoutineState::DATA_WAIT)) {
    self->body_();
  }
}

void CRoutine::Resume() {
  current = this;
  // A comment that mentions SwapContext() must not get a probe.
  SwapContext();
  current = nullptr;
}

}  // namespace croutine
}  // namespace cyber
}  // namespace apollo
