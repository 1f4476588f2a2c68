#ifndef CYBER_EVENT_PERF_SPAN_H_
#define CYBER_EVENT_PERF_SPAN_H_

#include <cstdint>
#include <mutex>
#include <string>

#include "cyber/common/global_data.h"
#include "cyber/common/util.h"
#include "cyber/event/format/event.h"
#include "cyber/event/perf_event_cache.h"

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
#define CYBER_PERF_SPAN_AS(name, number)                                       \
  const ::apollo::cyber::event::PerfSpan cyber_perf_span_##number([] {         \
    static const uint64_t task_id = ::apollo::cyber::event::TaskIdOf("" name); \
    return task_id;                                                            \
  }())

namespace apollo {
namespace cyber {
namespace event {

// Returns the id of the task `name`, and registers the name if it is new. Cyber
// RT's own registration of a known name races with lookups of that name, so
// this avoids it. It takes a lock, so call it once and keep the result.
inline uint64_t TaskIdOf(const std::string& name) {
  static std::mutex registering;
  const std::lock_guard<std::mutex> lock(registering);
  const uint64_t usual_id = common::Hash(name);
  return common::GlobalData::GetTaskNameById(usual_id) == name
             ? usual_id
             : common::GlobalData::RegisterTaskName(name);
}

// These are for a scheduler of your own. They record SWAP_IN and SWAP_OUT as
// AddSchedEvent() does, and in the compact format also how the run between them
// divided its time. Call both on the thread that runs the task. Runs do not
// nest: only the one that a thread began last is measured.
inline void TraceSwapIn(uint64_t task_id, int processor,
                        TaskState state = TaskState::READY) {
  PerfEventCache::Instance()->AddSchedEvent(SchedPerf::SWAP_IN, task_id,
                                            processor, static_cast<int>(state));
}
inline void TraceSwapOut(uint64_t task_id, int processor, TaskState state) {
  PerfEventCache::Instance()->AddSchedEvent(SchedPerf::SWAP_OUT, task_id,
                                            processor, static_cast<int>(state));
}

// Does what CYBER_PERF_SPAN does, for a name that is known only at run time.
// `task_id` comes from TaskIdOf(). If scheduler events are being recorded, it
// records SWAP_IN now and SWAP_OUT when it is destroyed.
class PerfSpan {
 public:
  explicit PerfSpan(uint64_t task_id) : task_id_(task_id) {
    PerfEventCache* const cache = PerfEventCache::Instance();
    if (cache->IsRecording(EventType::SCHED_EVENT)) {
      processor_ = ThisThreadProcessor();
      cache->AddSchedEvent(SchedPerf::SWAP_IN, task_id_, processor_);
    }
  }

  ~PerfSpan() {
    if (processor_ != 0) {
      PerfEventCache::Instance()->AddSchedEvent(
          SchedPerf::SWAP_OUT, task_id_, processor_,
          static_cast<int>(TaskState::FINISHED));
    }
  }

  PerfSpan(const PerfSpan&) = delete;
  PerfSpan& operator=(const PerfSpan&) = delete;

 private:
  const uint64_t task_id_;
  // The processor is saved because a coroutine may end the span on another
  // thread. It stays 0 if the start of the span was not recorded.
  int processor_ = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PERF_SPAN_H_
