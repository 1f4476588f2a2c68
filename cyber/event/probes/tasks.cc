#include "cyber/event/probes/tasks.h"

#include <utility>

namespace apollo {
namespace cyber {
namespace event {
namespace {

thread_local TaskKind next_kind = TaskKind::kOrdinary;

}  // namespace

NextTaskScope::NextTaskScope(TaskKind kind) { next_kind = kind; }

NextTaskScope::~NextTaskScope() { next_kind = TaskKind::kOrdinary; }

RoutineTrace::RoutineTrace()
    : kind_(std::exchange(next_kind, TaskKind::kOrdinary)) {}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
