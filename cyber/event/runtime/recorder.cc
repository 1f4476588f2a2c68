#include "cyber/event/runtime/recorder.h"

#include <utility>

#include "cyber/event/os/posix_file.h"
#include "cyber/event/output/part_files.h"
#include "cyber/event/runtime/this_process.h"
#include "cyber/time/report_to_stderr.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

using time_internal::kRecorderPrefix;
using time_internal::ReportToStderr;

// Events are promised to reach the file within 100 ms, and this leaves a
// margin.
constexpr std::chrono::milliseconds kPassInterval{40};
constexpr std::chrono::milliseconds kMetaInterval{1000};
// A disk error is reported only if there has been none for this long.
constexpr std::chrono::seconds kErrorSilence{60};
// Start() waits at most this long for earlier traces to be recovered, and this
// long in all for the first file to be created.
constexpr std::chrono::milliseconds kTidyingWait{500};
constexpr std::chrono::seconds kOpeningWait{1};
constexpr std::chrono::seconds kWatchInterval{1};
// The IO thread looks at what a thread waits for once a stretch has had no
// boundary for this long.
constexpr double kMinWatchedNs = 2e6;

// Returns an empty pool whose trace begins at `start`.
PoolMemory MakePool(const RecorderOptions& options, const RunInfo& run,
                    const TickMapping& start) {
  const auto format = [&](const PoolMemory& memory) {
    if (memory.is_mapped()) {
      memory.view().Format(run, ReadMachineId(), options.format, start);
    }
    return memory.is_mapped();
  };
  if (options.crash_safe) {
    std::string error = options.pool_directory + " is too full for a buffer";
    PoolMemory memory;
    if (SharedSpace(options.pool_directory)
            .HasRoomFor(PoolView::kInitialBytes, PoolBacking::Need::kBasic)) {
      memory = PoolMemory::Shared(options.pool_directory, options.pool_bytes,
                                  &error);
    }
    if (format(memory) && memory.Publish(options.pool_directory, &error)) {
      return memory;
    }
    ReportToStderr(
        kRecorderPrefix,
        error + "; recording into ordinary memory, which a crash loses");
  }
  PoolMemory memory = PoolMemory::Private(options.pool_bytes);
  format(memory);
  return memory;
}

}  // namespace

std::unique_ptr<Recorder> Recorder::Start(const RecorderOptions& options,
                                          TickClock* clock) {
  // The work between the two samples takes long enough to give a first estimate
  // of the counter's rate.
  const ClockSample earlier = clock->Sample();
  const Clock::time_point began = Clock::now();
  RunInfo run = DescribeThisProcess(options.directory, options.utc_offset_s,
                                    earlier.wall_ns);
  // Earlier pools go before ours comes, so that a program which always crashes
  // at once does not pile them up.
  auto maintenance = std::make_unique<MaintenanceThread>(
      run, options.pool_directory, options.retention);
  maintenance->Start(began + kTidyingWait);
  const TickConverter converter(earlier, clock->Sample());
  run.started_ns = converter.mapping().wall_ns;
  PoolMemory memory = MakePool(options, run, converter.mapping());
  if (!memory.is_mapped()) {
    ReportToStderr(
        kRecorderPrefix,
        DescribeErrno("cannot allocate a buffer for", options.directory) +
            "; nothing is recorded");
    return nullptr;
  }

  std::unique_ptr<Recorder> recorder(new Recorder(
      options, clock, converter, std::move(memory), std::move(maintenance)));
  Recorder* const self = recorder.get();
  const uint64_t opening = self->RequestFlush();
  if (!self->io_thread_.Start("perf_io", [self] { self->Run(); })) {
    ReportToStderr(kRecorderPrefix,
                   "cannot start a thread; nothing is recorded");
    self->memory_.Unlink();
    return nullptr;
  }
  self->flushed_.WaitFor(began + kOpeningWait - Clock::now(),
                         [=] { return self->flushes_done_ >= opening; });
  return recorder;
}

Recorder::Recorder(const RecorderOptions& options, TickClock* clock,
                   const TickConverter& converter, PoolMemory memory,
                   std::unique_ptr<MaintenanceThread> maintenance)
    : options_(options),
      memory_(std::move(memory)),
      space_(memory_.is_published()
                 ? std::make_unique<SharedSpace>(options.pool_directory)
                 : nullptr),
      first_ns_per_tick_(converter.mapping().ns_per_tick),
      chunks_(memory_.view(),
              options.block_when_full ? options.disk_timeout
                                      : std::chrono::nanoseconds::zero(),
              &work_, space_.get()),
      names_(memory_.view(), space_.get()),
      clock_(clock),
      converter_(converter),
      journal_(memory_.view()),
      writer_(&journal_, options.directory, options.max_part_bytes,
              [this](const std::string& error) { ReportDiskError(error); }),
      drain_(memory_.view(), &journal_, &writer_),
      is_crash_safe_(memory_.is_published()),
      part_opened_ns_(journal_.checkpoint().part.opened_ns),
      maintenance_(std::move(maintenance)) {}

Recorder::~Recorder() {
  stopping_ = true;
  work_.NotifyAll();
}

bool Recorder::Flush() {
  const uint64_t request = RequestFlush();
  return flushed_.WaitFor(options_.disk_timeout,
                          [&] { return flushes_done_ >= request; });
}

void Recorder::Stop() {
  if (stop_timed_out_) {
    return;
  }
  stopping_ = true;
  work_.NotifyAll();
  const Clock::time_point deadline = Clock::now() + options_.disk_timeout;
  const bool is_closed = io_thread_.Join(deadline);
  if ((!is_closed || !maintenance_->Join(deadline)) &&
      !stop_timed_out_.exchange(true)) {
    chunks_.Close();
    const bool is_lost = !is_closed && !is_crash_safe();
    ReportToStderr(
        kRecorderPrefix,
        "the disk of " + options_.directory + " does not answer; " +
            (is_lost ? "the end of the trace is lost"
                     : "`cyber_perf recover` can finish its traces"));
  }
}

std::string Recorder::trace_path() const {
  return PartPaths(options_.directory, journal_.run(), journal_.format(),
                   part_opened_ns_)
      .data();
}

uint64_t Recorder::dropped() const {
  return memory_.view().header()->dropped.load(std::memory_order_relaxed) +
         drain_.refused();
}

uint64_t Recorder::RequestFlush() {
  const uint64_t request = ++flushes_requested_;
  work_.NotifyAll();
  return request;
}

void Recorder::Run() {
  if (options_.on_io_thread != nullptr) {
    options_.on_io_thread();
  }
  writer_.Open();
  ThreadTable* const threads = options_.measured_threads;
  ThreadTable::Entry* const self =
      threads != nullptr ? threads->Enter() : nullptr;
  StopDetector stops(self != nullptr ? &self->source : nullptr);
  ProcessStop stop = {};
  bool was_stopped = false;
  for (bool is_last = false; !is_last;) {
    const uint32_t seen = work_.notifications();
    const uint64_t requested = flushes_requested_;
    is_last = stopping_;
    Pass(requested != flushes_done_, was_stopped ? &stop : nullptr);
    flushes_done_ = requested;
    flushed_.NotifyAll();
    if (!is_last) {
      stops.BeforeSleep();
      work_.WaitForNotification(seen, kPassInterval);
      was_stopped = stops.AfterSleep(kPassInterval, &stop);
    }
  }
  if (threads != nullptr) {
    threads->Leave(self);
  }
  if (writer_.Close(PartStatus::kClosed)) {
    memory_.view().header()->spent = PoolHeader::kSpent;
  }
  memory_.Unlink();
  chunks_.Close();
  maintenance_->Stop();
  flushes_done_ = UINT64_MAX;  // Every later Flush() returns at once.
  flushed_.NotifyAll();
}

void Recorder::Pass(bool must_save_meta, const ProcessStop* stop) {
  const Segment segment = converter_.Advance(clock_->Sample());
  const uint64_t pause_edge = journal_.next_pause_edge();
  // An odd number of edges means that recording is paused.
  const bool is_recording = pause_edge % 2 == 0;
  if (options_.measured_threads != nullptr && is_recording) {
    options_.measured_threads->NoteWaits(
        segment.after.ticks -
        static_cast<uint64_t>(kMinWatchedNs / segment.after.ns_per_tick));
  }
  WatchSharedMemory();
  writer_.ReopenIfLost();
  drain_.Pass(segment, &chunks_, is_recording ? stop : nullptr);
  chunks_.Shrink();
  const bool has_switched = journal_.next_pause_edge() != pause_edge;
  const Clock::time_point now = Clock::now();
  // Drops are saved soon, because a death may leave nothing else to tell.
  const uint64_t dropped = journal_.checkpoint().part.dropped;
  if (must_save_meta || has_switched || segment.step_ns != 0 ||
      now - meta_saved_at_ >=
          (dropped != saved_dropped_ ? kPassInterval : kMetaInterval)) {
    writer_.SaveMeta();
    meta_saved_at_ = now;
    saved_dropped_ = dropped;
  }
  part_opened_ns_ = journal_.checkpoint().part.opened_ns;
  maintenance_->SetCurrentPart(journal_.checkpoint().part.number);
}

void Recorder::WatchSharedMemory() {
  if (space_ == nullptr) {
    return;
  }
  if (chunks_.is_cramped() && !options_.block_when_full &&
      !std::exchange(has_warned_of_space_, true)) {
    ReportToStderr(kRecorderPrefix,
                   options_.pool_directory +
                       " has no room for the buffer to grow, so events are "
                       "counted as dropped; enlarge it, as with --shm-size");
  }
  const Clock::time_point now = Clock::now();
  if (now < watch_due_) {
    return;
  }
  watch_due_ = now + kWatchInterval;
  space_->Measure();
  if (is_crash_safe_ && memory_.HasVanished()) {
    is_crash_safe_ = false;
    ReportToStderr(kRecorderPrefix,
                   "the buffer was removed from " + options_.pool_directory +
                       ", as logind's RemoveIPC does at a logout; a crash now "
                       "loses the end of the trace");
  }
}

void Recorder::ReportDiskError(const std::string& message) {
  const Clock::time_point now = Clock::now();
  if (now >= next_error_report_) {
    ReportToStderr(
        kRecorderPrefix,
        message + "; events that cannot be written are counted as dropped");
  }
  next_error_report_ = now + kErrorSilence;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
