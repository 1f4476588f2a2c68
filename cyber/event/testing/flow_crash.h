#ifndef CYBER_EVENT_TESTING_FLOW_CRASH_H_
#define CYBER_EVENT_TESTING_FLOW_CRASH_H_

#include <string>
#include <vector>

#include "cyber/event/recovery.h"
#include "cyber/event/testing/in_memory_recorder.h"
#include "cyber/event/testing/stored_crash.h"
#include "cyber/event/testing/trace_reader.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace event {

// Returns the pool of a process that died before it had a trace file. Its first
// chunk has every kind of record from perf_flow.h and perf_span.h, with
// interned and inline names. The first record is the start of a callback, and
// the third a send.
inline std::string PoolWithFlow(TraceFormat format) {
  InMemoryRecorder recorder(16, {}, format);
  ThreadWriter writer = recorder.NewWriter();
  for (const uint64_t id : {uint64_t{1}, kControlCharactersId}) {
    flow_internal::Work work = {};
    work.summary.task_id = id;
    work.summary.began_ticks = 10;
    work.Use({id, 7, 1});
    work.Use({2, 8, 5});
    writer.AppendCallback(RecordKind::kCallbackBegin, id, {id, 7, 1}, 10);
    writer.AppendSend({3, 9, 1}, work, 30);
    writer.AppendStage(TransPerf::DISPATCH, {id, 7, 2}, 40);
    writer.AppendCallback(RecordKind::kCallbackEnd, id, {id, 7, 1}, 50);
  }
  for (const uint64_t id : {uint64_t{1}, kControlCharactersId}) {
    const StretchUsage usage = {9000, 2000, 3000, 4000, 77, 5, 0, 1, 2, 0};
    const BriefUsage brief = BriefUsage::At(77, 3).Lasting(9000);
    flow_internal::Work work = {};
    work.summary.began_ticks = 10000;
    work.Use({2, 8, 5});
    writer.AppendSend({id, 9, 2}, work, 40000, usage);
    writer.AppendSend({id, 9, 3}, work, 40000, brief);
    work.summary.measuring = flow_internal::Work::Measuring::kTakenUp;
    work.start.ticks = 31000;
    work.past = {19000, 12000, brief.Unpack()};
    writer.AppendSend({id, 9, 4}, work, 40000, usage);
    writer.AppendCallbackEnd(id, {id, 7, 1}, 40000, usage);
    writer.AppendRunEnd(id, 0, 40000, usage, 8000);
    writer.AppendRunEnd(id, 0, 40000, brief, 0);
    writer.AppendCallbackEnd(id, {id, 7, 2}, 40000, brief);
  }
  return {reinterpret_cast<const char*>(recorder.pool.header()),
          recorder.pool.size()};
}

// What came of recovering a pool into an empty directory.
struct FlowRecovery {
  explicit FlowRecovery(const std::string& pool) {
    test_support::WriteFile(PoolPath(pools.path(), traces.path()), pool);
    orphan = Recover(traces.path(), pools.path()).at(0);
  }

  const test_support::TemporaryDirectory traces;
  const test_support::TemporaryDirectory pools;
  Orphan orphan;
};

// Like ExpectHarmlessRecovery(), for PoolWithFlow(). The pool must be refused,
// or else give a valid trace with as many events as were announced.
inline void ExpectHarmlessFlowRecovery(const std::string& damage) {
  for (const TraceFormat format : kTraceFormats) {
    const FlowRecovery recovery(Damaged(PoolWithFlow(format), damage));
    EXPECT_EQ(Trace(recovery.traces.path()).lines.size(),
              recovery.orphan.error.empty() ? recovery.orphan.events : 0);
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_FLOW_CRASH_H_
