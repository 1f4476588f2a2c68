#include "cyber/event/perf_event_cache.h"

#include <pthread.h>

#include <cstdlib>
#include <mutex>
#include <utility>

#include "cyber/event/runtime/perf_settings.h"
#include "cyber/event/runtime/this_process.h"
#include "cyber/event/runtime/this_thread.h"
#include "cyber/event/usage/kernel_source.h"
#include "cyber/time/report_to_stderr.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

using recorder_internal::AttachedWriter;
using recorder_internal::call_state;
using recorder_internal::process;
using recorder_internal::ThisThread;
using recorder_internal::Ticks;
using time_internal::kRecorderPrefix;
using time_internal::ReportToStderr;

std::string LookUpName(RecordKind kind, uint64_t id) {
  return kind == RecordKind::kSched ? common::GlobalData::GetTaskNameById(id)
                                    : common::GlobalData::GetChannelById(id);
}

// The fields are separate arguments so that they stay in registers, and the
// fast path can reach this function with a tail call.
__attribute__((noinline)) void AppendSlowly(RecordKind kind, int event_id,
                                            uint64_t id, uint64_t payload,
                                            uint64_t stamp,
                                            const std::string* adder) {
  if (ThreadWriter* const writer = AttachedWriter()) {
    writer->Append({kind, event_id, id, payload, stamp}, Ticks(), adder);
  }
}

__attribute__((always_inline)) inline void Append(const EventArgs& event) {
  ThreadWriter* const writer = &ThisThread()->writer;
  writer->LeaveFullChunk();
  if (cyber_unlikely(!process.counts_cycles ||
                     !writer->TryAppend(event, ReadCycleCounter()))) {
    AppendSlowly(event.kind, event.event, event.id, event.payload,
                 event.stamp_ns, nullptr);
  }
}

// fork() waits while the cache is being created. Creation takes locks in
// protobuf and the C library, and a child that inherited them held would never
// get them.
__attribute__((constructor)) void PrepareForForks() {
  // A program and its plugin may each have a copy of this file, which share
  // `process`. A second set of handlers would wait for the locks of the first.
  if (std::exchange(process.has_fork_handlers, true)) {
    return;
  }
  pthread_atfork(
      [] {
        process.creation_mutex.lock();
        if (process.recorder != nullptr) {
          process.recorder->BeforeFork();
        }
      },
      [] {
        if (process.recorder != nullptr) {
          process.recorder->AfterForkInParent();
        }
        process.creation_mutex.unlock();
      },
      [] {
        recorder_internal::ResetThreadsInChild();
        if (process.recorder != nullptr) {
          process.recording_switch->AfterForkInChild();
          process.recorder->AfterForkInChild();
        }
        process.creation_mutex.unlock();
      });
}

// An atexit() handler would miss the events of later handlers and of static
// destructors. This runs after all of those, and its priority makes it the last
// destructor function of its library.
__attribute__((destructor(101))) void CloseTraceAtExit() {
  PerfEventCache::CleanUp();
}

}  // namespace

int ThisThreadProcessor() {
  recorder_internal::ThreadState& state = *ThisThread();
  if (cyber_unlikely(state.processor == 0)) {
    state.processor = kFirstThreadProcessor + static_cast<int>(ThisThreadId());
  }
  return state.processor;
}

std::atomic<PerfEventCache*> PerfEventCache::instance_{nullptr};

PerfEventCache* PerfEventCache::Create() {
  const std::lock_guard<std::mutex> lock(process.creation_mutex);
  if (call_state.cache.load(std::memory_order_relaxed) == nullptr) {
    static_assert(sizeof(PerfEventCache) == sizeof(call_state.room_for_cache),
                  "the cache fills its room");
    auto* const cache = new (call_state.room_for_cache) PerfEventCache();
    // Release pairs with the acquire in Instance().
    call_state.cache.store(cache, std::memory_order_release);
    instance_.store(cache, std::memory_order_release);
  }
  return call_state.cache.load(std::memory_order_relaxed);
}

void PerfEventCache::CleanUp() {
  if (PerfEventCache* const instance = Instance(false)) {
    instance->Shutdown();
  }
}

PerfEventCache::PerfEventCache() {
  PerfSettings settings =
      ResolveSettings(common::GlobalData::Instance()->Config().perf_conf(),
                      std::getenv("CYBER_PERF"), std::getenv("CYBER_PERF_DIR"));
  for (const std::string& warning : settings.warnings) {
    ReportToStderr(kRecorderPrefix, warning);
  }
  settings.options.look_up = LookUpName;
  settings.options.on_io_thread = recorder_internal::LocateThreadStates;
  settings.options.utc_offset_s = UtcOffsetSeconds();
  const unsigned types = (settings.sched ? Bit(EventType::SCHED_EVENT) : 0) |
                         (settings.transport ? Bit(EventType::TRANS_EVENT) : 0);

  auto* const clock = new SystemTickClock();
  process.counts_cycles = clock->counts_cycles();
  if (settings.measure_usage) {
    process.measured_threads = new ThreadTable(clock->counts_cycles());
    settings.options.measured_threads = process.measured_threads;
  }
  process.recording_switch =
      new RecordingSwitch(&recorded_types_, types, clock);
  process.recorder = new ProcessRecorder(settings.options, clock);
  SetRecording(settings.enable);
}

PerfEventCache::~PerfEventCache() { Shutdown(); }

void PerfEventCache::SetRecording(bool on) {
  Recorder* const recorder = on ? process.recorder->GetOrStart() : nullptr;
  if (recorder != nullptr) {
    process.recording_switch->SwitchOn(recorder->pause_log());
  } else {
    process.recording_switch->SwitchOff();
    process.pauses.fetch_add(1, std::memory_order_relaxed);
  }
}

bool PerfEventCache::Mark(const std::string& reason) {
  // While recording is on, a missing recorder is no reason to refuse: a forked
  // child starts its own at its first event or mark.
  if (process.recording_switch->is_shut_down() ||
      (!process.recording_switch->is_recording() &&
       process.recorder->Get() == nullptr)) {
    return false;
  }
  ThreadWriter* const writer = AttachedWriter();
  if (writer == nullptr || !writer->AppendMark(Ticks(), reason)) {
    return false;
  }
  process.recorder->Get()->FlushSoon();
  return true;
}

bool PerfEventCache::Flush() {
  Recorder* const recorder = process.recorder->Get();
  return recorder == nullptr || recorder->Flush();
}

PerfCounters PerfEventCache::Counters() {
  const Recorder* const recorder = process.recorder->Get();
  if (recorder == nullptr) {
    return {};
  }
  return {recorder->written(), recorder->dropped(), recorder->is_crash_safe()};
}

std::string PerfEventCache::PerfFile() {
  const Recorder* const recorder = process.recorder->Get();
  return recorder == nullptr ? "" : recorder->trace_path();
}

void PerfEventCache::Shutdown() {
  process.recording_switch->ShutDown();
  process.recorder->Stop();
}

void PerfEventCache::RecordSched(SchedPerf event_id, uint64_t cr_id,
                                 int proc_id, int cr_state, uint64_t stamp) {
  Append(SchedArgs(event_id, cr_id, proc_id, cr_state, stamp));
}

void PerfEventCache::RecordTransport(TransPerf event_id, uint64_t channel_id,
                                     uint64_t msg_seq, uint64_t stamp) {
  Append(TransportArgs(event_id, channel_id, msg_seq, stamp));
}

void PerfEventCache::RecordTransport(TransPerf event_id, uint64_t channel_id,
                                     uint64_t msg_seq, uint64_t stamp,
                                     const std::string& adder) {
  if (adder.size() == 1 && adder[0] == '-') {
    RecordTransport(event_id, channel_id, msg_seq, stamp);
  } else {
    AppendSlowly(RecordKind::kTransport, static_cast<int>(event_id), channel_id,
                 msg_seq, stamp, &adder);
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
