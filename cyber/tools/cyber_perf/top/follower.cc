#include "cyber/tools/cyber_perf/top/follower.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/clocks/align_machines.h"
#include "cyber/tools/cyber_perf/clocks/machines.h"
#include "cyber/tools/cyber_perf/report/pipeline.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/merger.h"
#include "cyber/tools/cyber_perf/trace/trace_search.h"

namespace apollo::cyber::perf {

namespace {

// The first report covers this much time, and reads at most this much of each
// process's text. A .trace file holds as many events in a tenth of the bytes.
constexpr int64_t kFirstWindowNs = 1'000'000'000;
constexpr uint64_t kFirstReadBytes = 4 << 20;
constexpr uint64_t kTextBytesPerCompactByte = 10;

// It reads a quiet process too, if one of its channels may merely be this slow.
constexpr int64_t kSlowestPeriodNs = 60'000'000'000;
// A Pipeline never forgets a process, so after this many new ones the reading
// starts again.
constexpr size_t kMaxNewProcesses = 256;

// The clocks of several machines are estimated again after as long as has been
// traced, within these limits. The reading starts again if that moves one by
// more than the tolerance.
constexpr int64_t kShortestEstimateLifeNs = 500'000'000;
constexpr int64_t kLongestEstimateLifeNs = 10'000'000'000;
constexpr int64_t kClockToleranceNs = 25'000;

size_t CountSteps(const std::optional<Meta>& meta) {
  return meta ? meta->steps.size() : 0;
}

}  // namespace

// Follows the traces on one timeline. A clock step or a better estimate of a
// machine's clock changes that timeline, and so needs a new Reading.
class Follower::Reading {
 public:
  // Begins near the ends of the traces at `paths`.
  Reading(const std::vector<std::string>& paths, AnalysisOptions options)
      : names_hosts_(!options.clock_offsets.hosts.empty()) {
    AddNewFiles(paths);
    // A host that --clock-offset names may yet appear, so that is no error
    // here.
    absl::StatusOr<Alignment> alignment =
        AlignMachines(options.clock_offsets, &catalog_);
    clock_status_ = alignment.status();
    is_estimated_ = alignment.ok() && alignment->bytes_read > 0;
    const int64_t end_ns = SkipToRecent(options.horizon_ns);
    NoteEstimateAt(end_ns);
    reported_until_ns_ = std::max<int64_t>(end_ns - kFirstWindowNs, 0);
    if (!options.from && end_ns > 0) {
      options.from = TimeBound{reported_until_ns_, false};
    }
    options.chains.clear();
    options.detailed = false;
    options.observer = nullptr;
    pipeline_.emplace(catalog_,
                      std::move(alignment).value_or(Alignment()).steps,
                      Growth::kPossible, options);
    first_processes_ = catalog_.processes().size();
  }

  // Takes note of new and vanished files. Returns false if a new Reading
  // must take over.
  bool Update(const std::vector<std::string>& paths) {
    bool clock_stepped = AddNewFiles(paths);
    if (!ShareClocks()) {
      return false;
    }
    const auto vanished = [&](const std::string& path) {
      return !absl::c_binary_search(paths, path);
    };
    for (auto path = known_.begin(); path != known_.end();) {
      path = vanished(*path) ? known_.erase(path) : std::next(path);
    }
    for (TraceProcess& process : catalog_.processes()) {
      auto& parts = process.parts;
      while (parts.size() > 1 && merger_.CursorOf(parts.front()).finished &&
             (parts.size() > kPartsKept || vanished(parts.front().path))) {
        merger_.Forget(parts.front());
        parts.pop_front();
      }
      for (TraceFile& part : parts) {
        if (!merger_.CursorOf(part).finished &&
            !(part.meta && part.meta->written)) {
          const size_t steps = CountSteps(part.meta);
          part.LoadMeta();
          clock_stepped |= CountSteps(part.meta) != steps;
        }
      }
    }
    pipeline_->UpdateProcesses();
    return !clock_stepped &&
           catalog_.processes().size() <= first_processes_ + kMaxNewProcesses;
  }

  bool IsEstimateDue() const {
    return is_estimated_ && latest_ns_ >= next_estimate_ns_;
  }

  // Returns whether `fresh` has about the same clocks. If so, this one's hold
  // for another while.
  bool IsConfirmedBy(const Reading& fresh) {
    NoteEstimateAt(latest_ns_);
    std::map<std::string, const MachineClock*> clocks;
    for (const TraceProcess& process : catalog_.processes()) {
      if (const auto& clock = process.parts.front().clock) {
        clocks[clock->name] = clock.get();
      }
    }
    return absl::c_all_of(
        fresh.catalog_.processes(), [&](const TraceProcess& process) {
          const TraceFile& last = process.parts.back();
          if (last.clock == nullptr) {
            return true;
          }
          const MachineClock* old = clocks[last.clock->name];
          return old != nullptr && old->tie == last.clock->tie &&
                 std::abs(old->Corrected(last.last_ns) -
                          last.clock->Corrected(last.last_ns)) <=
                     kClockToleranceNs;
        });
  }

  absl::StatusOr<Report> ReadAndReport() {
    TimeSpan window;
    while (true) {
      CYBER_PERF_RETURN_IF_ERROR(merger_.Next(&batch_));
      if (batch_.events.empty()) {
        break;
      }
      pipeline_->Add(batch_);
      window.Cover(
          {batch_.events.front().stamp_ns, pipeline_->pairer().now_ns()});
    }
    // While the files are quiet, the trace's time runs on with the wall clock.
    const auto wall_ns = static_cast<int64_t>(Time::Now().ToNanosecond());
    if (window.end_ns > 0) {
      latest_ns_ = window.end_ns;
      latest_wall_ns_ = std::min(wall_ns, NewestModification());
    }
    const int64_t quiet_ns = std::max<int64_t>(wall_ns - latest_wall_ns_, 0);
    pipeline_->pairer().Settle(Shifted(latest_ns_, quiet_ns),
                               SettleMode::kLive);

    if (window.end_ns == 0) {
      window = {latest_ns_, latest_ns_};
    } else if (reported_until_ns_ > 0 && reported_until_ns_ < window.end_ns) {
      window.begin_ns = has_reported_
                            ? reported_until_ns_
                            : std::max(reported_until_ns_, window.begin_ns);
    }
    // The first report is on the past, however long ago the files last grew.
    const bool is_first = !std::exchange(has_reported_, true);
    pipeline_->SetWindow(window, Shifted(latest_ns_, is_first ? 0 : quiet_ns));
    reported_until_ns_ = window.end_ns;
    Report report = pipeline_->TakeReport(merger_);
    if (!clock_status_.ok() && !catalog_.processes().empty()) {
      // A snapshot shows only the first few warnings.
      report.add_warnings(std::string{clock_status_.message()});
      auto& warnings = *report.mutable_warnings();
      std::rotate(warnings.pointer_begin(), warnings.pointer_end() - 1,
                  warnings.pointer_end());
    }
    return report;
  }

 private:
  // Finished parts stay in the catalog for a while, because their drops and any
  // gap between them still matter to messages in flight.
  static constexpr size_t kPartsKept = 16;

  // Returns whether any of them notes a clock step.
  bool AddNewFiles(const std::vector<std::string>& paths) {
    bool clock_stepped = false;
    for (const std::string& path : paths) {
      if (known_.count(path) != 0) {
        continue;
      }
      // A file that is no trace yet may be one at the next look.
      if (absl::StatusOr<TraceFile> file = InspectTrace(path);
          file.ok() && file->has_stamps) {
        clock_stepped |= CountSteps(file->meta) > 0;
        known_.insert(path);
        catalog_.Add(std::move(*file), Growth::kPossible);
      }
    }
    return clock_stepped;
  }

  void NoteEstimateAt(int64_t now_ns) {
    int64_t begin_ns = now_ns;
    for (const TraceProcess& process : catalog_.processes()) {
      begin_ns =
          std::min(begin_ns, SpanOnTimeline(process.parts.front()).begin_ns);
    }
    next_estimate_ns_ =
        now_ns + std::clamp(now_ns - begin_ns, kShortestEstimateLifeNs,
                            kLongestEstimateLifeNs);
  }

  // Gives new files the clocks of their machines. Returns false if a new
  // process needs a clock that has not been worked out.
  bool ShareClocks() {
    auto& processes = catalog_.processes();
    for (auto process = processes.begin(); process != processes.end();
         ++process) {
      std::shared_ptr<const MachineClock> clock = process->parts.front().clock;
      if (process - processes.begin() >=
          static_cast<ptrdiff_t>(first_processes_)) {
        const Meta* meta = MetaOf(*process);
        const auto fellow = std::find_if(
            processes.begin(), process, [&](const TraceProcess& old) {
              return meta != nullptr && MetaOf(old) != nullptr &&
                     meta->SharesMachineWith(*MetaOf(old));
            });
        if (fellow != process) {
          clock = fellow->parts.front().clock;
        } else if (names_hosts_ ||
                   (meta != nullptr &&
                    std::any_of(processes.begin(), process, MetaOf))) {
          return false;
        }
      }
      for (TraceFile& part : process->parts) {
        part.clock = clock;
      }
    }
    return true;
  }

  // Moves the cursors close to the ends of the files. Returns the last stamp in
  // any file, or 0.
  int64_t SkipToRecent(int64_t horizon_ns) {
    int64_t end_ns = 0;
    for (const TraceProcess& process : catalog_.processes()) {
      end_ns = std::max(end_ns, SpanOnTimeline(process.parts.back()).end_ns);
    }
    for (const TraceProcess& process : catalog_.processes()) {
      uint64_t bytes_left = kFirstReadBytes;
      for (auto part = process.parts.rbegin(); part != process.parts.rend();
           ++part) {
        const bool is_old =
            end_ns - SpanOnTimeline(*part).end_ns - kFirstWindowNs >
            std::max(horizon_ns, kSlowestPeriodNs);
        // A decoder that begins midway skips to the end of the current event.
        // So it begins at the last byte at the latest, or it would skip a new
        // one.
        const uint64_t weight = part->format == TraceFormat::kCompact
                                    ? kTextBytesPerCompactByte
                                    : 1;
        const uint64_t bytes =
            std::min(part->size,
                     is_old ? 1 : std::max<uint64_t>(bytes_left / weight, 1));
        merger_.CursorOf(*part) = {
            part->size - bytes, bytes == 1 && part != process.parts.rbegin()};
        bytes_left -= std::min(bytes * weight, bytes_left);
      }
    }
    return end_ns;
  }

  int64_t NewestModification() const {
    int64_t newest_ns = 0;
    for (const TraceProcess& process : catalog_.processes()) {
      if (const auto file = InputFile::Open(process.parts.back().path);
          file.ok()) {
        newest_ns = std::max(newest_ns, (*file)->modified_ns());
      }
    }
    return newest_ns > 0 ? newest_ns : kMaxStampNs;
  }

  Catalog catalog_;
  std::set<std::string> known_;
  size_t first_processes_ = 0;
  const bool names_hosts_;
  absl::Status clock_status_;
  bool is_estimated_ = false;
  int64_t next_estimate_ns_ = 0;
  std::optional<Pipeline> pipeline_;
  Merger merger_{catalog_, Growth::kPossible};
  Batch batch_;

  // The latest stamp, and the wall time at which it was written.
  int64_t latest_ns_ = 0;
  int64_t latest_wall_ns_ = kMaxStampNs;
  int64_t reported_until_ns_ = 0;
  bool has_reported_ = false;
};

Follower::Follower(std::string directory, AnalysisOptions options)
    : directory_(std::move(directory)), options_(std::move(options)) {}

Follower::~Follower() = default;

absl::StatusOr<Report> Follower::Poll() {
  const absl::StatusOr<std::vector<std::string>> paths = ListTraces(directory_);
  CYBER_PERF_RETURN_IF_ERROR(paths.status());
  if (reading_ == nullptr || !reading_->Update(*paths)) {
    reading_.reset();
    reading_ = std::make_unique<Reading>(*paths, options_);
  } else if (reading_->IsEstimateDue()) {
    if (auto fresh = std::make_unique<Reading>(*paths, options_);
        !reading_->IsConfirmedBy(*fresh)) {
      reading_ = std::move(fresh);
    }
  }
  return reading_->ReadAndReport();
}

}  // namespace apollo::cyber::perf
