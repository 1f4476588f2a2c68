#include "cyber/tools/cyber_perf/figures/usage_counts.h"

namespace apollo::cyber::perf {

void UsageCounts::AddMeasured(int process, const fact::Usage& usage) {
  const int64_t off_cpu_ns = usage.preempted_ns + usage.blocked_ns;
  cpu_.Add(usage.cpu_ns);
  major_faults_ = SaturatingAdd(major_faults_, usage.major_faults);
  if (off_cpu_ns == 0 && !usage.is_undivided) {
    ++always_on_cpu_;
    return;
  }
  off_cpu_.Add(off_cpu_ns);
  if (usage.is_undivided) {
    undivided_.Add({1, off_cpu_ns, process});
  } else {
    preempted_.Add(usage.preempted_ns);
    blocked_.Add(usage.blocked_ns);
  }
}

Histogram UsageCounts::WithZeros(Histogram part) const {
  part.AddZeros(always_on_cpu_);
  return part;
}

void UsageCounts::Add(const UsageCounts& other) {
  UsageCounts settled = other;
  settled.unmeasured_ = other.Unmeasured();
  settled.brief_ = {};
  Join(settled);
}

void UsageCounts::Join(const UsageCounts& other) {
  unmeasured_.Add(other.unmeasured_);
  brief_.Add(other.brief_);
  cpu_.Add(other.cpu_);
  always_on_cpu_ += other.always_on_cpu_;
  off_cpu_.Add(other.off_cpu_);
  preempted_.Add(other.preempted_);
  blocked_.Add(other.blocked_);
  major_faults_ = SaturatingAdd(major_faults_, other.major_faults_);
  undivided_.Add(other.undivided_);
}

UsageCounts::Lack UsageCounts::Unmeasured() const {
  Lack all = is_measured() ? Lack() : brief_;
  all.Add(unmeasured_);
  return all;
}

}  // namespace apollo::cyber::perf
