#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_OBSERVER_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_OBSERVER_H_

#include <array>
#include <cstdint>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// In the records below, a process is an index into Report.processes. Names are
// escaped as in the Report, and valid during the call.
constexpr int kNoProcess = -1;

// A message on its way to one reader.
struct MessageRecord {
  enum class Outcome {
    kDelivered,  // Both ends are in the trace.
    kUnpaired,   // Received, but the send is not in the trace.
    kLost,       // This reader missed it.
    kMaybeLost,  // As Reader.maybe_lost.
    kUnread,     // No reader received it or lost it; `reader` is kNoProcess.
  };

  bool Has(int stage) const { return ((stages >> stage) & 1) != 0; }

  Outcome outcome = Outcome::kDelivered;
  absl::string_view channel;
  uint64_t seq = 0;
  // The same in each record of one send, and in no other; 0 without a send.
  uint64_t send_id = 0;
  // True in exactly one of the records of a send.
  bool first_of_send = false;
  int writer = kNoProcess;
  int reader = kNoProcess;
  // Bit n is set if stamps_ns[n] holds the stamp of TransportStage n.
  uint32_t stages = 0;
  std::array<int64_t, kStageCount> stamps_ns = {};
  // Only if delivered.
  int64_t latency_ns = 0;
};

// A task's time from SWAP_IN to SWAP_OUT.
struct RunRecord {
  absl::string_view task;
  int process = kNoProcess;
  int processor = -1;
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  // Whether a NOTIFY_IN was pending, and for how long.
  bool has_wait = false;
  int64_t wait_ns = 0;
  // The state at SWAP_OUT.
  int state = 0;
};

// Is shown each message and run that the report counts, on the thread that
// called Analyze. Runs come in the order of their ends, so a nested one
// precedes its parent. Messages come once their fate is known, in no set order.
class Observer {
 public:
  virtual ~Observer() = default;

  // Called first. Only `processes`, `marks`, `clock_steps` and `origin_ns` are
  // filled in.
  virtual void OnBegin(const Report& outline) = 0;
  virtual void OnMessage(const MessageRecord& message) = 0;
  virtual void OnRun(const RunRecord& run) = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_OBSERVER_H_
