#include "cyber/scheduler/policy/policies.h"

namespace apollo {
namespace cyber {
namespace scheduler {

using croutine::RoutineState;

CRoutine* ClassicContext::NextRoutine() {
  for (CRoutine* task : queue) {
    if (task->state() == RoutineState::READY) {
      return task;
    }
  }
  return nullptr;
}

CRoutine* ChoreographyContext::NextRoutine() {
  CRoutine* only = queue.front();
  if (only->state() != RoutineState::READY) {
    return nullptr;
  }
  return only;
}

void ChoreographyContext::Enqueue(CRoutine* task) {
  // The newest task goes first.
  queue.emplace(queue.begin(), task);
}

void SchedulerClassic::DispatchTask(CRoutine* task) {
  pool.queue.push_back(task);
}

void SchedulerClassic::NotifyProcessor(CRoutine* task) {
  if (task->state() == RoutineState::DATA_WAIT) {
    task->SetUpdateFlag();
  }
}

void SchedulerChoreography::DispatchTask(CRoutine* task) {
  if (task->processor_id() >= 0) {
    pinned.Enqueue(task);
  } else {
    pool.queue.emplace_back(task);
  }
}

void SchedulerChoreography::NotifyProcessor(CRoutine* task) {
  if (task->state() != RoutineState::READY) task->SetUpdateFlag();
}

}  // namespace scheduler
}  // namespace cyber
}  // namespace apollo
