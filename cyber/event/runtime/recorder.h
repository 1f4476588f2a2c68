#ifndef CYBER_EVENT_RUNTIME_RECORDER_H_
#define CYBER_EVENT_RUNTIME_RECORDER_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "cyber/event/buffer/chunk_pool.h"
#include "cyber/event/buffer/journal.h"
#include "cyber/event/buffer/name_table.h"
#include "cyber/event/buffer/pool_memory.h"
#include "cyber/event/buffer/shared_space.h"
#include "cyber/event/buffer/thread_writer.h"
#include "cyber/event/clock/tick_clock.h"
#include "cyber/event/clock/tick_converter.h"
#include "cyber/event/format/file_format.h"
#include "cyber/event/os/background_thread.h"
#include "cyber/event/output/drain.h"
#include "cyber/event/output/retention.h"
#include "cyber/event/output/trace_writer.h"
#include "cyber/event/runtime/maintenance_thread.h"
#include "cyber/event/usage/stop_detector.h"
#include "cyber/event/usage/thread_table.h"
#include "cyber/time/wakeup.h"

namespace apollo {
namespace cyber {
namespace event {

struct RecorderOptions {
  std::string directory;  // It must come from ResolvePath().
  std::string pool_directory = kSharedMemoryDirectory;
  size_t pool_bytes = 16 << 20;  // It must be a size that PoolView accepts.
  TraceFormat format = TraceFormat::kText;
  bool crash_safe = true;
  bool block_when_full = false;
  uint64_t max_part_bytes = 0;  // 0 means no limit.
  Retention retention;
  int32_t utc_offset_s = 0;
  NameLookup look_up = nullptr;
  // If this is set, the IO thread calls it before anything else.
  void (*on_io_thread)() = nullptr;
  // With this, the IO thread notes what measured threads wait for, and records
  // the stops of the process. It must outlive the recorder.
  ThreadTable* measured_threads = nullptr;
  // A hung disk delays Flush(), Stop() or a blocked writer by at most this
  // long.
  std::chrono::nanoseconds disk_timeout = std::chrono::seconds(5);
};

// Owns one process's pool, and the IO thread that writes the pool's events to a
// trace. Events come from ThreadWriters attached to context(). Only the IO
// thread and the maintenance thread touch the disk, and they report errors on
// stderr. Thread-safe.
class Recorder {
 public:
  // Recovers what dead processes left in the directory, and creates the first
  // file. It waits at most a second for the disk.
  // Reports on stderr and returns null if it cannot get the memory or the
  // thread. `clock` must count the same ticks as the writers, and outlive the
  // recorder.
  static std::unique_ptr<Recorder> Start(const RecorderOptions& options,
                                         TickClock* clock);

  // Closes the trace, with no timeout. Every writer must have been detached.
  ~Recorder();

  WriterContext context() { return {&chunks_, &names_, options_.look_up}; }
  // What is noted here reaches the .meta file with the IO thread's next pass.
  PauseLog* pause_log() { return &memory_.view().header()->pause_log; }

  // Waits until each event appended before the call is in the file or counted
  // as dropped, and the .meta file says so. Returns false after
  // `disk_timeout`.
  bool Flush();

  // Starts a flush without waiting for it.
  void FlushSoon() { RequestFlush(); }

  // Flushes and closes the trace; later events are ignored. If that takes
  // longer than `disk_timeout`, it returns and leaves a crash-safe pool for
  // recovery.
  void Stop();

  // Returns the first, rough estimate of the counter's rate.
  double ns_per_tick() const { return first_ns_per_tick_; }
  // Returns the path of the current trace file.
  std::string trace_path() const;
  bool is_crash_safe() const { return is_crash_safe_; }
  uint64_t written() const { return drain_.written(); }
  uint64_t dropped() const;

 private:
  using Clock = std::chrono::steady_clock;

  Recorder(const RecorderOptions& options, TickClock* clock,
           const TickConverter& converter, PoolMemory memory,
           std::unique_ptr<MaintenanceThread> maintenance);

  uint64_t RequestFlush();
  void Run();
  void Pass(bool must_save_meta, const ProcessStop* stop);
  void WatchSharedMemory();
  void ReportDiskError(const std::string& message);

  const RecorderOptions options_;
  const PoolMemory memory_;
  // It is null for ordinary memory.
  const std::unique_ptr<SharedSpace> space_;
  const double first_ns_per_tick_;
  time_internal::Wakeup work_;  // It wakes the IO thread.
  ChunkPool chunks_;
  NameTable names_;

  // Only the IO thread changes this group of members.
  TickClock* const clock_;
  TickConverter converter_;
  Journal journal_;
  TraceWriter writer_;
  Drain drain_;
  Clock::time_point meta_saved_at_;
  uint64_t saved_dropped_ = 0;
  Clock::time_point watch_due_;
  bool has_warned_of_space_ = false;
  std::atomic<bool> is_crash_safe_;
  Clock::time_point next_error_report_ = Clock::time_point::min();

  std::atomic<uint64_t> part_opened_ns_;
  // Flush requests are numbered from 1. The IO thread stores the number of the
  // last one that it has served, and notifies `flushed_`.
  std::atomic<uint64_t> flushes_requested_{0};
  std::atomic<uint64_t> flushes_done_{0};
  time_internal::Wakeup flushed_;
  std::atomic<bool> stopping_{false};
  std::atomic<bool> stop_timed_out_{false};

  const std::unique_ptr<MaintenanceThread> maintenance_;
  BackgroundThread io_thread_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_RECORDER_H_
