#include "cyber/tools/cyber_perf/simulation/traces.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "cyber/tools/cyber_perf/simulation/formats.h"

namespace apollo::cyber::perf::simulation {

namespace {

// A process that is killed loses the events of at most this time.
constexpr Nanos kLongestUnwritten = 100 * kMilli;

// Holds the two files of one part.
class Part {
 public:
  Part(const Trace& trace, int number, Span span)
      : trace_(trace),
        number_(number),
        span_(span),
        damage_(trace.damaged.begin < span.end && span.begin < trace.damaged.end
                    ? trace.damage
                    : Damage::kNone),
        format_(trace.process.is_compact ? CompactFormat() : TextFormat()),
        data_(format_->Opening(Stamp(span.begin))) {
    for (const Event& event : trace.events) {
      if (span.Contains(event.time)) {
        Add(event);
      }
    }
    Close();
  }

  void Write(const std::string& folder) const {
    const std::string path =
        absl::StrFormat("%s/%s%03d", folder, trace_.Stem(), number_);
    if (damage_ == Damage::kPartDeleted) {
      return;
    }
    if (damage_ != Damage::kDataDeleted) {
      std::ofstream(path + format_->Extension() +
                    (damage_ == Damage::kCompressedAndRenamed ? ".gz" : ""))
          << Data();
    }
    if (!trace_.is_stock) {
      std::ofstream(path + ".meta")
          << (damage_ == Damage::kDroppedAndMetaEmptied ? "" : Meta());
    }
  }

 private:
  Nanos Stamp(Nanos time) const { return trace_.clock.Stamp(time); }
  bool IsLast() const { return span_.end == trace_.process.life.end; }
  bool EndsBy(Ending ending) const {
    return IsLast() && trace_.process.ending == ending;
  }

  void Add(const Event& event) {
    const bool is_hit = trace_.damaged.Contains(event.time);
    if (is_hit && damage_ <= Damage::kPaused) {
      unwritten_.push_back(event.time);
      return;
    }
    if (!batch_.empty() && !SharesBatch(batch_.front().time, event.time)) {
      WriteBatch();
    }
    batch_.push_back(event);
    ++written_;
    last_written_ = event.time;
  }

  // Damage and clock steps fall between two batches.
  bool SharesBatch(Nanos first, Nanos time) const {
    return time - first < format_->BatchTime() &&
           trace_.damaged.Contains(first) == trace_.damaged.Contains(time) &&
           Stamp(time) - Stamp(first) == time - first;
  }

  void WriteBatch() {
    const Nanos time = batch_.front().time;
    const bool is_hit = trace_.damaged.Contains(time);
    if (is_hit && cut_ == std::string::npos) {
      // Only a .meta file could reveal a cut between two lines.
      cut_ = data_.size() + time % 8 + (trace_.is_stock ? 1 : 0);
    }
    const std::string bytes =
        format_->Encode(std::exchange(batch_, {}), Stamp(time) - time);
    data_ += is_hit && damage_ == Damage::kBadBytes ? format_->Corrupt(bytes)
                                                    : bytes;
    if (time < trace_.clock.step_time) {
      bytes_before_step_ = data_.size();
    }
  }

  void Close() {
    if (!batch_.empty()) {
      WriteBatch();
    }
    if (!trace_.is_stock && !EndsBy(Ending::kKilled)) {
      data_ += format_->Closing(Stamp(
          EndsBy(Ending::kKilledAndRecovered) ? last_written_ : span_.end));
    }
  }

  std::string Data() const {
    switch (damage_) {
      case Damage::kCutShort:
        return data_.substr(0, cut_);
      case Damage::kEmptied:
        return "";
      case Damage::kCompressed:
      case Damage::kCompressedAndRenamed:
        return "\x1f\x8b\x08" + Noise();  // These are gzip's first bytes.
      case Damage::kGarbage:
        return Noise();
      default:
        return data_;
    }
  }

  std::string Noise() const {
    Random random(Stamp(span_.begin));
    std::string noise(data_.size() / 8, '\0');
    absl::c_generate(noise, [&] { return random.Between(0, 255); });
    return noise;
  }

  std::string Meta() const {
    const Process& process = trace_.process;
    const bool has_dropped = damage_ == Damage::kDropped && !unwritten_.empty();
    std::string meta = absl::StrFormat(
        R"(format_version: 1
process_name: "mainboard"
command: "mainboard -d module%d.dag"
pid: %d
host: "%s"
machine_id: "%032x"
program: "%016x"
run_id: "%016x"
started_ns: %d
part: %d
written: %d
dropped: %d
)",
        process.program, trace_.pid, trace_.host, process.machine + 1,
        process.program + 1, trace_.pid, Stamp(process.life.begin), number_,
        written_, has_dropped ? unwritten_.size() : 0);
    if (has_dropped) {
      absl::StrAppendFormat(&meta,
                            "drops { begin_ns: %d end_ns: %d count: %d }\n",
                            Stamp(unwritten_.front()), Stamp(unwritten_.back()),
                            unwritten_.size());
    }
    if (damage_ == Damage::kPaused) {
      const auto [begin, end] = trace_.damaged;
      absl::StrAppend(
          &meta, "pauses { begin_ns: ", Stamp(std::max(begin, span_.begin)),
          end < span_.end ? absl::StrCat(" end_ns: ", Stamp(end)) : "", " }\n");
    }
    if (const Clock& clock = trace_.clock; span_.Contains(clock.step_time)) {
      meta +=
          clock.step_is_omitted
              ? "clock_steps_omitted: 1\n"
              : absl::StrFormat(
                    "clock_steps { before_ns: %d step_ns: %d offset: %d }\n",
                    clock.origin + clock.step_time, clock.step,
                    bytes_before_step_);
    }
    return absl::StrCat(
        meta, EndsBy(Ending::kKilled) ? "" : "closed: true\n",
        EndsBy(Ending::kKilledAndRecovered) ? "recovered: true\n" : "",
        IsLast() ? "" : "continued: true\n");
  }

  const Trace& trace_;
  const int number_;
  const Span span_;
  const Damage damage_;
  const std::unique_ptr<Format> format_;
  std::vector<Event> batch_;
  std::string data_;
  size_t bytes_before_step_ = data_.size();
  size_t cut_ = std::string::npos;
  int written_ = 0;
  Nanos last_written_ = span_.begin;
  std::vector<Nanos> unwritten_;
};

}  // namespace

std::string Trace::Stem() const {
  return absl::StrCat("cyber_perf_module", process.program, "_", pid, "_");
}

std::vector<Trace> Record(const History& history, Nanos origin, int first_pid,
                          Random& random) {
  const Plan& plan = history.plan;
  std::vector<Trace> traces;
  for (const std::vector<Event>& events : history.events) {
    Trace trace;
    trace.process = plan.processes[traces.size()];
    trace.pid = first_pid + traces.size();
    trace.host =
        absl::StrCat("car", plan.has_one_hostname ? 0 : trace.process.machine);
    trace.folder = plan.has_subfolders && random.Chance(60)
                       ? absl::StrCat("/logs/", trace.host)
                       : "";
    trace.is_stock = plan.is_stock;
    trace.clock.origin = origin;
    const Nanos unwritten = trace.process.ending == Ending::kKilled
                                ? random.Between(0, kLongestUnwritten)
                                : 0;
    absl::c_copy_if(events, std::back_inserter(trace.events),
                    [&](const Event& event) {
                      return event.time < trace.process.life.end - unwritten;
                    });
    // A part is closed when an event finds it full.
    for (int left = plan.rotates ? random.Between(0, 3) : 0;
         left > 0 && !trace.events.empty(); --left) {
      trace.rotations.insert(random.OneOf(trace.events).time);
    }
    traces.push_back(std::move(trace));
  }
  return traces;
}

void Write(const Trace& trace, const std::string& directory) {
  const std::string folder = directory + trace.folder;
  std::filesystem::create_directories(folder);
  std::set<Nanos> ends = trace.rotations;
  ends.insert(trace.process.life.end);
  int number = 0;
  Nanos begin = trace.process.life.begin;
  for (const Nanos end : ends) {
    Part(trace, number++, {std::exchange(begin, end), end}).Write(folder);
  }
}

}  // namespace apollo::cyber::perf::simulation
