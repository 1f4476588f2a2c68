#include "cyber/tools/cyber_perf/top/follower.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/report/analysis.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/merger.h"
#include "cyber/tools/cyber_perf/trace/timeline.h"

namespace apollo::cyber::perf {

namespace {

// What the first report covers, and the most that it reads of one file.
constexpr int64_t kFirstWindowNs = 1'000'000'000;
constexpr uint64_t kFirstReadBytes = 4 << 20;

// Nothing forgets a single process, so after this many new ones all begins
// anew.
constexpr size_t kMaxNewProcesses = 256;

int64_t WallNanoseconds() {
  const std::chrono::nanoseconds now =
      std::chrono::system_clock::now().time_since_epoch();
  return now.count();
}

size_t CountSteps(const std::optional<Meta>& meta) {
  return meta ? meta->steps.size() : 0;
}

}  // namespace

// The following of a directory on one timeline, so up to a clock step.
class Follower::Session {
 public:
  // Begins near the ends of the traces at `paths`.
  Session(const std::vector<std::string>& paths, AnalysisOptions options) {
    AddNewFiles(paths);
    AlignClocks(&catalog_);
    const int64_t end_ns = SkipToRecent(options.horizon_ns);
    reported_until_ns_ = std::max<int64_t>(end_ns - kFirstWindowNs, 0);
    if (!options.from && end_ns > 0) {
      options.from = TimeBound{reported_until_ns_, false};
    }
    options.chains.clear();
    options.detailed = false;
    options.observer = nullptr;
    analysis_.emplace(&catalog_, Growth::kPossible, std::move(options));
    first_processes_ = catalog_.processes().size();
  }

  // Takes note of new and vanished files. Returns false if the session is over.
  bool Update(const std::vector<std::string>& paths) {
    bool clock_stepped = AddNewFiles(paths);
    const auto vanished = [&](const std::string& path) {
      return !std::binary_search(paths.begin(), paths.end(), path);
    };
    for (auto path = known_.begin(); path != known_.end();) {
      path = vanished(*path) ? known_.erase(path) : std::next(path);
    }
    for (TraceProcess& process : catalog_.processes()) {
      auto& parts = process.parts;
      while (parts.size() > 1 && parts.front().finished &&
             (parts.size() > kPartsKept || vanished(parts.front().path))) {
        parts.pop_front();
      }
      for (TraceFile& part : parts) {
        if (!part.finished && !(part.meta && part.meta->written)) {
          std::optional<Meta> meta = ReadMeta(part.path, &part.meta_problem);
          if (meta) {
            clock_stepped |= CountSteps(meta) != CountSteps(part.meta);
            part.meta = std::move(meta);
          }
        }
      }
    }
    analysis_->UpdateProcesses();
    return !clock_stepped &&
           catalog_.processes().size() <= first_processes_ + kMaxNewProcesses;
  }

  bool ReadAndReport(Report* report, std::string* error) {
    TimeSpan window = {kMaxStampNs, 0};
    while (merger_.Next(&batch_)) {
      analysis_->Consume(batch_);
      window = {std::min(window.begin_ns, batch_.events.front().stamp_ns),
                std::max(window.end_ns, analysis_->now_ns())};
    }
    if (!merger_.refusal().empty()) {
      *error = merger_.refusal();
      return false;
    }
    // While the files are quiet, the trace's time runs on with the wall clock.
    const int64_t wall_ns = WallNanoseconds();
    if (window.end_ns > 0) {
      latest_ns_ = window.end_ns;
      latest_wall_ns_ = std::min(wall_ns, NewestModification());
    }
    const int64_t quiet_ns = std::max<int64_t>(wall_ns - latest_wall_ns_, 0);
    analysis_->Settle(Shifted(latest_ns_, quiet_ns), Patience::kLive);

    if (window.end_ns == 0) {
      window = {latest_ns_, latest_ns_};
    } else if (reported_until_ns_ > 0 && reported_until_ns_ < window.end_ns) {
      window.begin_ns = has_reported_
                            ? reported_until_ns_
                            : std::max(reported_until_ns_, window.begin_ns);
    }
    has_reported_ = true;
    reported_until_ns_ = window.end_ns;
    analysis_->Fill(window, report);
    analysis_->ResetFigures();
    return true;
  }

 private:
  // Enough for the drops within a horizon, and for the hole that a part leaves.
  static constexpr size_t kPartsKept = 16;

  // Returns whether any of them notes a clock step.
  bool AddNewFiles(const std::vector<std::string>& paths) {
    bool clock_stepped = false;
    for (const std::string& path : paths) {
      if (known_.count(path) != 0) {
        continue;
      }
      // A file that is no trace yet may be one at the next look.
      std::string problem;
      if (std::optional<TraceFile> file = InspectTrace(path, &problem);
          file && file->has_stamps) {
        clock_stepped |= CountSteps(file->meta) > 0;
        known_.insert(path);
        catalog_.Add(std::move(*file));
      }
    }
    return clock_stepped;
  }

  // Returns the last stamp in any file, or 0.
  int64_t SkipToRecent(int64_t horizon_ns) {
    int64_t end_ns = 0;
    for (const TraceProcess& process : catalog_.processes()) {
      end_ns = std::max(end_ns, SpanOnTimeline(process.parts.back()).end_ns);
    }
    for (TraceProcess& process : catalog_.processes()) {
      uint64_t bytes_left = kFirstReadBytes;
      for (auto part = process.parts.rbegin(); part != process.parts.rend();
           ++part) {
        const bool is_old =
            end_ns - SpanOnTimeline(*part).end_ns - kFirstWindowNs > horizon_ns;
        // Reading drops the line that it begins in, so it begins no later than
        // the last newline.
        const uint64_t bytes = std::min(
            part->size, is_old ? 1 : std::max<uint64_t>(bytes_left, 1));
        part->offset = part->size - bytes;
        part->begun_midway = part->offset > 0;
        part->finished = bytes == 1 && part != process.parts.rbegin();
        bytes_left -= std::min(bytes, bytes_left);
      }
    }
    return end_ns;
  }

  int64_t NewestModification() const {
    int64_t newest_ns = 0;
    for (const TraceProcess& process : catalog_.processes()) {
      newest_ns = std::max(newest_ns,
                           InputFile(process.parts.back().path).modified_ns());
    }
    return newest_ns > 0 ? newest_ns : kMaxStampNs;
  }

  Catalog catalog_;
  std::set<std::string> known_;
  size_t first_processes_ = 0;
  std::optional<Analysis> analysis_;
  Merger merger_{&catalog_, Growth::kPossible};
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
  std::string error;
  std::vector<std::string> paths;
  if (!ListTraces(directory_, &paths, &error)) {
    return absl::UnknownError(error);
  }
  if (session_ == nullptr || !session_->Update(paths)) {
    session_.reset();
    session_ = std::make_unique<Session>(paths, options_);
  }
  Report report;
  if (!session_->ReadAndReport(&report, &error)) {
    return absl::UnknownError(error);
  }
  return report;
}

}  // namespace apollo::cyber::perf
