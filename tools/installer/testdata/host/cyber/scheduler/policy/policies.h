#pragma once

#include <vector>

#include "cyber/croutine/croutine.h"

namespace apollo {
namespace cyber {
namespace scheduler {

using croutine::CRoutine;

struct ClassicContext {
  CRoutine* NextRoutine();
  std::vector<CRoutine*> queue;
};

struct ChoreographyContext {
  CRoutine* NextRoutine();
  void Enqueue(CRoutine* task);
  std::vector<CRoutine*> queue;
};

struct SchedulerClassic {
  void DispatchTask(CRoutine* task);
  void NotifyProcessor(CRoutine* task);
  ClassicContext pool;
};

struct SchedulerChoreography {
  void DispatchTask(CRoutine* task);
  void NotifyProcessor(CRoutine* task);
  ClassicContext pool;
  ChoreographyContext pinned;
};

}  // namespace scheduler
}  // namespace cyber
}  // namespace apollo
