#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_USAGE_COUNTS_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_USAGE_COUNTS_H_

#include <cstdint>
#include <optional>

#include "cyber/tools/cyber_perf/base/histogram.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// How some runs, or some callbacks, divided their time.
class UsageCounts {
 public:
  // Among measured stretches, one that is not measured and is shorter than this
  // counts as on a CPU. It can hide no wait that matters.
  static constexpr int64_t kBriefNs = 50'000;

  // Stretches that are missing from a figure.
  struct Lack {
    void Add(const Lack& other) {
      count += other.count;
      ns = SaturatingAdd(ns, other.ns);
      process = other.count > 0 ? other.process : process;
    }

    int64_t count = 0;
    int64_t ns = 0;
    // One of them was in this process.
    int process = 0;
  };

  // Returns the part of a stretch that `cpu_load` takes to be on a CPU.
  static int64_t CpuNsOf(int64_t length_ns,
                         const std::optional<fact::Usage>& usage) {
    return usage ? usage->cpu_ns : length_ns < kBriefNs ? length_ns : 0;
  }

  void Add(int process, int64_t length_ns,
           const std::optional<fact::Usage>& usage) {
    if (usage) {
      AddMeasured(process, *usage);
    } else if (length_ns >= kBriefNs) {
      unmeasured_.Add({1, length_ns, process});
    } else if (is_measured()) {
      AddMeasured(process, {length_ns});
    } else {
      brief_.Add({1, length_ns, process});
    }
  }
  // Adds the stretches of another program.
  void Add(const UsageCounts& other);
  // Adds further stretches of the same task, whose brief ones a measured one on
  // either side excuses.
  void Join(const UsageCounts& other);

  // Whether any stretch was.
  bool is_measured() const { return cpu_.count() > 0; }
  // Whether any was not, and was not brief either.
  bool lacks_long_ones() const { return unmeasured_.count > 0; }
  bool empty() const { return !is_measured() && Unmeasured().count == 0; }

  const Histogram& cpu() const { return cpu_; }
  Histogram off_cpu() const { return WithZeros(off_cpu_); }
  // These two lack the undivided stretches.
  Histogram preempted() const { return WithZeros(preempted_); }
  Histogram blocked() const { return WithZeros(blocked_); }
  int64_t major_faults() const { return major_faults_; }

  Lack Unmeasured() const;
  // Its `ns` is only the time off a CPU.
  const Lack& undivided() const { return undivided_; }

 private:
  void AddMeasured(int process, const fact::Usage& usage);
  Histogram WithZeros(Histogram part) const;

  Lack unmeasured_;
  // These came before any was measured, and are forgiven once one is.
  Lack brief_;
  Histogram cpu_;
  // Most stretches never leave their CPU. They are counted here, and not in the
  // next three.
  int64_t always_on_cpu_ = 0;
  Histogram off_cpu_;
  Histogram preempted_;
  Histogram blocked_;
  int64_t major_faults_ = 0;
  Lack undivided_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_USAGE_COUNTS_H_
