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
#include "cyber/event/buffer/thread_writer.h"
#include "cyber/event/clock/tick_clock.h"
#include "cyber/event/clock/tick_converter.h"
#include "cyber/event/os/background_thread.h"
#include "cyber/event/os/doorbell.h"
#include "cyber/event/output/drain.h"
#include "cyber/event/output/retention.h"
#include "cyber/event/output/trace_writer.h"
#include "cyber/event/runtime/maintenance_thread.h"

namespace apollo {
namespace cyber {
namespace event {

struct RecorderOptions {
  std::string directory;  // As from ResolvePath().
  std::string pool_directory = kSharedMemoryDirectory;
  size_t pool_bytes = 16 << 20;  // A size that PoolView takes.
  bool crash_safe = true;
  bool block_when_full = false;
  uint64_t max_part_bytes = 0;  // 0 means no limit.
  Retention retention;
  int32_t utc_offset_s = 0;
  NameLookup look_up = nullptr;
  // The longest that a hung disk holds up Flush(), Stop() or a blocked writer.
  std::chrono::nanoseconds patience = std::chrono::seconds(5);
};

// One process's pool, and the IO thread that turns it into a trace. Events come
// from ThreadWriters attached to context(). Thread-safe. Only the IO thread and
// the janitor's touch the disk; they report trouble on stderr.
class Recorder {
 public:
  // Null, after a message, if there is no memory or no thread to be had.
  // `clock` is the one whose ticks the writers pass, and outlives the recorder.
  static std::unique_ptr<Recorder> Start(const RecorderOptions& options,
                                         TickClock* clock);

  // Stops, however long that takes. No writer may be attached any more.
  ~Recorder();

  WriterContext context() { return {&chunks_, &names_, options_.look_up}; }

  // Waits until each event appended before the call is in the file or counted
  // as dropped, and the .meta file says so. False if patience ran out.
  bool Flush();

  // The same without the wait.
  void FlushSoon() { RequestFlush(); }

  // Flushes and closes the trace; later events are ignored. If patience runs
  // out, a crash-safe pool is left for recovery.
  void Stop();

  // The path of the current .data file.
  std::string trace_path() const;
  bool is_crash_safe() const { return memory_.is_published(); }
  uint64_t written() const { return drain_.written(); }
  uint64_t dropped() const;

 private:
  using Clock = std::chrono::steady_clock;

  Recorder(const RecorderOptions& options, TickClock* clock,
           const TickConverter& converter, PoolMemory memory);

  uint64_t RequestFlush();
  void Run();
  void Pass(bool must_save_meta);
  void ReportDiskError(const std::string& message);

  const RecorderOptions options_;
  const PoolMemory memory_;
  Doorbell work_;
  ChunkPool chunks_;
  NameTable names_;

  // The IO thread's own.
  TickClock* const clock_;
  TickConverter converter_;
  Journal journal_;
  TraceWriter writer_;
  Drain drain_;
  Clock::time_point meta_due_;
  Clock::time_point quiet_until_ = Clock::time_point::min();

  std::atomic<uint64_t> part_opened_ns_;
  std::atomic<uint64_t> flushes_requested_{0};
  std::atomic<uint64_t> flushes_done_{0};
  Doorbell flushed_;
  std::atomic<bool> stopping_{false};
  std::atomic<bool> gave_up_{false};

  MaintenanceThread maintenance_;
  BackgroundThread io_thread_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_RECORDER_H_
