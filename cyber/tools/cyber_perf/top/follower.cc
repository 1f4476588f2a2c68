#include "cyber/tools/cyber_perf/top/follower.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/status.h"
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

size_t CountSteps(const std::optional<Meta>& meta) {
  return meta ? meta->steps.size() : 0;
}

}  // namespace

// Follows the traces on one timeline. A clock step changes that timeline, and
// so needs a new Reading.
class Follower::Reading {
 public:
  // Begins near the ends of the traces at `paths`.
  Reading(const std::vector<std::string>& paths, AnalysisOptions options) {
    AddNewFiles(paths);
    std::vector<TimelineStep> clock_steps = AlignClocks(&catalog_);
    const int64_t end_ns = SkipToRecent(options.horizon_ns);
    reported_until_ns_ = std::max<int64_t>(end_ns - kFirstWindowNs, 0);
    if (!options.from && end_ns > 0) {
      options.from = TimeBound{reported_until_ns_, false};
    }
    options.chains.clear();
    options.detailed = false;
    options.observer = nullptr;
    pipeline_.emplace(catalog_, std::move(clock_steps), Growth::kPossible,
                      options);
    first_processes_ = catalog_.processes().size();
  }

  // Takes note of new and vanished files. Returns false if a new Reading
  // must take over.
  bool Update(const std::vector<std::string>& paths) {
    bool clock_stepped = AddNewFiles(paths);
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
    return pipeline_->TakeReport(merger_);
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
  }
  return reading_->ReadAndReport();
}

}  // namespace apollo::cyber::perf
