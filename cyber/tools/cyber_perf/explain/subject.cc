#include "cyber/tools/cyber_perf/explain/subject.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

// Of an even number it takes the lower, as a report's p50 does.
int64_t Median(std::vector<int64_t> values) {
  const auto middle = values.begin() + (values.size() - 1) / 2;
  absl::c_nth_element(values, middle);
  return *middle;
}

}  // namespace

void Subject::Admit(TimeSpan span, std::optional<uint64_t> seq,
                    std::optional<Question::Rank> rank, uint64_t slot) {
  if (slot < sample_size_) {
    sample_.resize(std::max<size_t>(sample_.size(), slot + 1));
    sample_[slot].number = count_;
    sample_[slot].length_ns = span.length_ns();
    sample_[slot].steps.clear();
  }
  if (!rank) {
    return;
  }
  if (slowest_.size() == kSlowestKept) {
    slowest_.pop_back();
  }
  slowest_.insert(
      absl::c_find_if(slowest_,
                      [&](const Case& other) { return other.rank < *rank; }),
      {*rank, count_, span, seq});
  if (slowest_.size() == kSlowestKept) {
    rank_to_beat_ = slowest_.back().rank;
  }
}

bool Subject::IsAmongSlowest(int64_t number) const {
  return absl::c_any_of(slowest_,
                        [&](const Case& c) { return c.number == number; });
}

bool Subject::IsInSample(int64_t number) const {
  const uint64_t slot = SampleSlotOf(number);
  return slot < sample_.size() && sample_[slot].number == number;
}

void Subject::SetSteps(int64_t number, std::vector<TracedStep> steps) {
  if (IsInSample(number)) {
    for (const TracedStep& step : steps) {
      sample_[SampleSlotOf(number)].steps.push_back(
          {step.key, static_cast<float>(step.length_ns)});
    }
  }
  const auto slow = absl::c_find_if(
      slowest_, [&](const Case& c) { return c.number == number; });
  if (slow != slowest_.end()) {
    slow->steps = std::move(steps);
  }
}

int64_t Subject::UsualLengthOf(TracedStep::Key key) const {
  std::vector<int64_t> lengths_ns;
  for (const Sampled& sampled : sample_) {
    const auto step = absl::c_find_if(
        sampled.steps, [&](const Sampled::Step& s) { return s.key == key; });
    lengths_ns.push_back(
        step == sampled.steps.end() ? 0 : std::llround(step->length_ns));
  }
  return Median(std::move(lengths_ns));
}

void Subject::Finish() {
  if (slowest_.empty()) {
    return;
  }
  std::vector<int64_t> lengths_ns;
  for (const Sampled& sampled : sample_) {
    lengths_ns.push_back(sampled.length_ns);
  }
  usual_ns_ = Median(std::move(lengths_ns));
  for (Case& slow : slowest_) {
    for (TracedStep& step : slow.steps) {
      step.usual_ns = UsualLengthOf(step.key);
    }
    slow.verdict = FindCause(slow.steps, usual_ns_);
  }
}

}  // namespace apollo::cyber::perf
