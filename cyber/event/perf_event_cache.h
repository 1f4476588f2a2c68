#ifndef CYBER_EVENT_PERF_EVENT_CACHE_H_
#define CYBER_EVENT_PERF_EVENT_CACHE_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <memory>
#include <string>
#include <thread>

#include "cyber/proto/perf_conf.pb.h"

#include "cyber/base/bounded_queue.h"
#include "cyber/common/macros.h"
#include "cyber/event/perf_event.h"
#include "cyber/event/runtime/inline_call.h"

namespace apollo {
namespace cyber {
namespace event {

// Returns the processor number under which the calling thread's timers and
// spans are recorded: kFirstThreadProcessor plus the kernel's id of the thread.
int ThisThreadProcessor();

// Counts this process's events since its trace began. After Flush(), written +
// dropped is the number of events added while their type was being recorded.
struct PerfCounters {
  uint64_t written = 0;
  uint64_t dropped = 0;     // The buffer or the disk had no room for these.
  bool crash_safe = false;  // Whether the buffer would outlive a crash.
};

// Records events into this process's trace, as `perf_conf` in the config and
// the variables CYBER_PERF and CYBER_PERF_DIR say.
//
//   const uint64_t channel = common::GlobalData::RegisterChannel("/lidar");
//   PerfEventCache::Instance()->AddTransportEvent(TransPerf::TRANSMIT_BEGIN,
//                                                 channel, ++seq);
//
// Any thread may call any method, also from an exit handler, a static
// destructor or a forked child, but not from a signal handler. The usual Add
// call takes no lock, allocates nothing and makes no system call, and so does
// not measure a run as TraceSwapIn() does. The trace is
// closed automatically at exit. Stamps are wall-clock nanoseconds.
class PerfEventCache {
 public:
  using EventBasePtr = std::shared_ptr<EventBase>;

  // Instance() and CleanUp() have the interface of DECLARE_SINGLETON. The macro
  // is not used, because its Instance() has a data race in Cyber RT. The first
  // call reads the config, and opens the trace if recording is enabled.
  static PerfEventCache* Instance(bool create_if_needed = true) {
    // Acquire pairs with the release in Create().
    PerfEventCache* const instance =
        recorder_internal::call_state.cache.load(std::memory_order_acquire);
    return cyber_unlikely(instance == nullptr) && create_if_needed ? Create()
                                                                   : instance;
  }
  static void CleanUp();

  ~PerfEventCache();

  // Records what happened to the task `cr_id`. See format/event.h for the
  // meaning of `proc_id`, and for TaskState, which gives the values of
  // `cr_state`.
  void AddSchedEvent(
      const SchedPerf event_id, const uint64_t cr_id, const int proc_id,
      const int cr_state = static_cast<int>(TaskState::NOT_GIVEN)) {
    AddSchedEventAt(event_id, cr_id, proc_id, cr_state, 0);
  }

  // Like AddSchedEvent(), with the caller's own stamp. A `stamp` of 0 means
  // now.
  void AddSchedEventAt(SchedPerf event_id, uint64_t cr_id, int proc_id,
                       int cr_state, uint64_t stamp) {
    if (cyber_unlikely(IsRecording(EventType::SCHED_EVENT))) {
      if (cyber_unlikely(!recorder_internal::TryAppendInline(
              SchedArgs(event_id, cr_id, proc_id, cr_state, stamp)))) {
        RecordSched(event_id, cr_id, proc_id, cr_state, stamp);
      }
    }
  }

  // Records that message `msg_seq` of a channel has reached a stage. A `stamp`
  // of 0 means now. The adder is written as "-".
  void AddTransportEvent(const TransPerf event_id, const uint64_t channel_id,
                         const uint64_t msg_seq, const uint64_t stamp = 0) {
    if (cyber_unlikely(IsRecording(EventType::TRANS_EVENT))) {
      if (cyber_unlikely(!recorder_internal::TryAppendInline(
              TransportArgs(event_id, channel_id, msg_seq, stamp)))) {
        RecordTransport(event_id, channel_id, msg_seq, stamp);
      }
    }
  }

  // Also records an adder, which is free text. Its first 1024 bytes are kept.
  void AddTransportEvent(const TransPerf event_id, const uint64_t channel_id,
                         const uint64_t msg_seq, const uint64_t stamp,
                         const std::string& adder) {
    if (IsRecording(EventType::TRANS_EVENT)) {
      RecordTransport(event_id, channel_id, msg_seq, stamp, adder);
    }
  }

  // Returns whether an event of this type would be recorded now.
  bool IsRecording(EventType type) const {
    return cyber_unlikely(
        (recorded_types_.load(std::memory_order_relaxed) & Bit(type)) != 0);
  }

  // Pauses or resumes recording of the configured types. Switching on opens the
  // trace if it is not open yet. The .meta file says when recording was paused.
  // This does nothing after Shutdown().
  void SetRecording(bool on);

  // Notes an incident, and protects the files around it from deletion. The
  // first 128 bytes of `reason` are kept. Returns false if there is no trace,
  // or if the buffer is full.
  bool Mark(const std::string& reason);

  // Waits until all events added so far are in the file or counted as dropped.
  // Returns false if that takes more than 5 s.
  bool Flush();

  PerfCounters Counters();

  // Returns the absolute path of the file being written, or "" if there is
  // none.
  std::string PerfFile();

  // Writes all buffered events and closes the trace. Recording cannot be
  // resumed afterwards. If the disk hangs, this returns after 5 s.
  void Shutdown();

 private:
  PerfEventCache();
  DISALLOW_COPY_AND_ASSIGN(PerfEventCache)

  static constexpr unsigned Bit(EventType type) {
    return 1u << static_cast<unsigned>(type);
  }

  static PerfEventCache* Create();

  static recorder_internal::EventArgs SchedArgs(SchedPerf event_id,
                                                uint64_t cr_id, int proc_id,
                                                int cr_state, uint64_t stamp) {
    return {recorder_internal::RecordKind::kSched, static_cast<int>(event_id),
            cr_id, recorder_internal::Record::SchedPayload(proc_id, cr_state),
            stamp};
  }
  static recorder_internal::EventArgs TransportArgs(TransPerf event_id,
                                                    uint64_t channel_id,
                                                    uint64_t msg_seq,
                                                    uint64_t stamp) {
    return {recorder_internal::RecordKind::kTransport,
            static_cast<int>(event_id), channel_id, msg_seq, stamp};
  }

  // These handle every case. They are not inline, because a coroutine may
  // change threads between two calls, and so must not keep the address of a
  // thread_local.
  static void RecordSched(SchedPerf event_id, uint64_t cr_id, int proc_id,
                          int cr_state, uint64_t stamp);
  static void RecordTransport(TransPerf event_id, uint64_t channel_id,
                              uint64_t msg_seq, uint64_t stamp);
  static void RecordTransport(TransPerf event_id, uint64_t channel_id,
                              uint64_t msg_seq, uint64_t stamp,
                              const std::string& adder);

  // Programs that were linked to an earlier libcyber_perf.so.0 read both of
  // these. Only they use the first.
  static std::atomic<PerfEventCache*> instance_;
  // Only RecordingSwitch changes this. It also uses bits that no EventType has.
  std::atomic<unsigned> recorded_types_{0};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PERF_EVENT_CACHE_H_
