#ifndef CYBER_EVENT_PERF_SPAN_H_
#define CYBER_EVENT_PERF_SPAN_H_

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

#include "cyber/base/macros.h"
#include "cyber/common/global_data.h"
#include "cyber/common/util.h"
#include "cyber/event/format/event.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/event/usage/stretch.h"

// Records the rest of the enclosing scope as one run of the task `name`, which
// is a string literal. Spans nest.
//
//   void Plan() {
//     CYBER_PERF_SPAN("planning/search");
//     ...
//   }
#define CYBER_PERF_SPAN(name) CYBER_PERF_SPAN_NUMBERED(name, __COUNTER__)

// The extra macro makes the preprocessor expand __COUNTER__ before pasting it.
#define CYBER_PERF_SPAN_NUMBERED(name, number) CYBER_PERF_SPAN_AS(name, number)
#define CYBER_PERF_SPAN_AS(name, number)                                \
  const ::apollo::cyber::event::PerfSpan cyber_perf_span_##number([] {  \
    static ::apollo::cyber::event::span_internal::CachedTaskId task_id; \
    return task_id.Get("" name);                                        \
  }())

namespace apollo {
namespace cyber {
namespace event {

// Returns the id of the task `name`, and registers the name if it is new. Cyber
// RT's own registration of a known name races with lookups of that name, so
// this avoids it. It takes a lock, so call it once and keep the result. It is
// safe in a forked child.
uint64_t TaskIdOf(const std::string& name);

namespace span_internal {

// Remembers TaskIdOf(name). A static one needs no guard for its initialisation,
// which a forked child could find held by a thread that it does not have.
class CachedTaskId {
 public:
  uint64_t Get(const char* name) {
    // The acquire pairs with the release in LookUp(), and so comes after the
    // name's registration.
    const uint64_t id = id_.load(std::memory_order_acquire);
    return cyber_likely(id != 0) ? id : LookUp(name);
  }

 private:
  uint64_t LookUp(const char* name);

  std::atomic<uint64_t> id_{0};
};

// These are not inline, because a coroutine may change threads between two
// calls, and so must not keep the address of a thread_local.
void RecordSwapIn(uint64_t task_id, int processor, TaskState state);
void RecordSwapOut(uint64_t task_id, int processor, TaskState state);

// A run that may nest in others, and be suspended with its coroutine.
class NestedRun {
 public:
  // It leaves the other members uninitialised, also under value initialisation.
  NestedRun() : processor_(0) {}

  bool has_begun() const { return processor_ != 0; }

  // Records SWAP_IN. Call it only while scheduler events are being recorded.
  void Begin(uint64_t task_id, TaskState state);
  // Records SWAP_OUT. `period_ns` is that of a periodic timer, or 0.
  void End(TaskState state, uint64_t period_ns) const;

 private:
  void EndSlowly(uint64_t payload, uint64_t ticks, uint64_t period_ns) const;

  // This stands for the thread on which the run began. Its two events then pair
  // up even if it ends on another.
  int processor_;
  bool is_measured_;
  uint64_t task_id_;
  StretchStart start_;
};

}  // namespace span_internal

// These are for a scheduler of your own. They record SWAP_IN and SWAP_OUT as
// AddSchedEvent() does, and in the compact format also how the run between them
// divided its time. Call both on the thread that runs the task. Runs do not
// nest: only the one that a thread began last is measured.
inline void TraceSwapIn(uint64_t task_id, int processor,
                        TaskState state = TaskState::READY) {
  if (PerfEventCache::Instance()->IsRecording(EventType::SCHED_EVENT)) {
    span_internal::RecordSwapIn(task_id, processor, state);
  }
}
inline void TraceSwapOut(uint64_t task_id, int processor, TaskState state) {
  if (PerfEventCache::Instance()->IsRecording(EventType::SCHED_EVENT)) {
    span_internal::RecordSwapOut(task_id, processor, state);
  }
}

// Does what CYBER_PERF_SPAN does, for a name that is known only at run time.
// `task_id` comes from TaskIdOf(). If scheduler events are being recorded, it
// records SWAP_IN now and SWAP_OUT when it is destroyed. In the compact format,
// it also records how the time between them divided.
class PerfSpan {
 public:
  explicit PerfSpan(uint64_t task_id) {
    if (PerfEventCache::Instance()->IsRecording(EventType::SCHED_EVENT)) {
      run_.Begin(task_id, TaskState::NOT_GIVEN);
    }
  }

  ~PerfSpan() {
    if (run_.has_begun()) {
      run_.End(TaskState::FINISHED, 0);
    }
  }

  PerfSpan(const PerfSpan&) = delete;
  PerfSpan& operator=(const PerfSpan&) = delete;

 private:
  span_internal::NestedRun run_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PERF_SPAN_H_
