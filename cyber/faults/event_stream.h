#ifndef CYBER_FAULTS_EVENT_STREAM_H_
#define CYBER_FAULTS_EVENT_STREAM_H_

// Records events whose content is predictable, and checks the traces that hold
// them.

#include <cstdint>
#include <filesystem>
#include <map>

namespace apollo {
namespace cyber {
namespace faults {

// Records one thread's events. Every field of a line except its stamp follows
// from the stream's id and the seq, so any corruption can be detected. The
// channel name changes regularly, some events have an adder, and some go
// through perf_flow.h with a writer id and causes.
class EventStream {
 public:
  explicit EventStream(int id) : id_(id) {}

  // Returns the seq, which counts from 1.
  uint64_t RecordNext();

 private:
  const int id_;
  uint64_t seq_ = 0;
  uint64_t channel_id_ = 0;
};

// Summarises the trace of one process.
struct TraceContents {
  struct Count {
    uint64_t lines = 0;
    uint64_t last_seq = 0;  // This equals `lines` if none is missing.
  };

  std::map<int, Count> streams;
  uint64_t lines = 0;
  uint64_t dropped = 0;
  uint64_t parts = 0;
};

// Returns the contents of the traces by process id. Fails the trial unless each
// part is closed and has the lines that its .meta file claims, each line is as
// EventStream recorded it, and the seqs of each stream and the stamps rise.
std::map<int, TraceContents> CheckTraces(const std::filesystem::path& traces);

}  // namespace faults
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_FAULTS_EVENT_STREAM_H_
