#include "cyber/tools/cyber_perf/explain/subject.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/types/span.h"

namespace apollo::cyber::perf {

namespace {

// Of an even number it takes the lower, as a report's p50 does.
int64_t Median(std::vector<int64_t> values) {
  const auto middle = values.begin() + (values.size() - 1) / 2;
  absl::c_nth_element(values, middle);
  return *middle;
}

}  // namespace

void Shortlist::Add(Case added) {
  const auto place = absl::c_find_if(
      cases, [&](const Case& other) { return other.rank < added.rank; });
  cases.insert(place, std::move(added));
  if (cases.size() >= kSize) {
    cases.erase(cases.begin() + kSize, cases.end());
    rank_to_beat = cases.back().rank;
  }
}

void Subject::Admit(TimeSpan span, std::optional<uint64_t> seq,
                    std::optional<Question::Rank> rank, uint64_t slot) {
  if (slot < sample_size_) {
    sample_.resize(std::max<size_t>(sample_.size(), slot + 1));
    sample_[slot].number = count_;
    sample_[slot].length_ns = span.length_ns();
    sample_[slot].steps.clear();
  }
  if (rank) {
    slowest_.Add({*rank, count_, span, seq});
    last_slow_number_ = count_;
  }
}

int64_t Subject::OfferDeadEnd(TimeSpan span, uint64_t seq, Question::Rank rank,
                              size_t last_hop) {
  dead_ends_.resize(std::max(dead_ends_.size(), last_hop + 1));
  if (!dead_ends_[last_hop].Wants(rank)) {
    return 0;
  }
  const int64_t number = -++dead_end_count_;
  dead_ends_[last_hop].Add({rank, number, span, seq, last_hop});
  return number;
}

int64_t Subject::OfferToAlbum(TimeSpan span, int64_t begin_ns,
                              std::optional<uint64_t> seq, Album::Role role) {
  if (count_ > usual_so_far_count_ + usual_so_far_count_ / 8) {
    usual_so_far_ns_ = UsualTotal();
    usual_so_far_count_ = count_;
  }
  return album_->Offer(span, begin_ns, seq, role, usual_so_far_ns_);
}

Case* Subject::FindSlow(int64_t number) {
  // Most cases are wanted for the sample alone, and this spares their search.
  if (number > last_slow_number_) {
    return nullptr;
  }
  for (Shortlist& list :
       number > 0 ? absl::MakeSpan(&slowest_, 1) : absl::MakeSpan(dead_ends_)) {
    for (Case& slow : list.cases) {
      if (slow.number == number) {
        return &slow;
      }
    }
  }
  return nullptr;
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
  if (Case* const slow = FindSlow(number)) {
    slow->steps = std::move(steps);
  }
}

int64_t Subject::UsualLengthOf(TracedStep::Key first,
                               TracedStep::Key last) const {
  std::vector<int64_t> lengths_ns;
  for (const Sampled& sampled : sample_) {
    int64_t& sum_ns = lengths_ns.emplace_back();
    for (const auto& [key, length_ns] : sampled.steps) {
      if (!(key < first) && !(last < key)) {
        sum_ns = SaturatingAdd(sum_ns, std::llround(length_ns));
      }
    }
  }
  return Median(std::move(lengths_ns));
}

int64_t Subject::UsualTotal() const {
  std::vector<int64_t> lengths_ns;
  for (const Sampled& sampled : sample_) {
    lengths_ns.push_back(sampled.length_ns);
  }
  return Median(std::move(lengths_ns));
}

void Subject::Judge(int64_t usual_ns, Case* slow) const {
  slow->usual_ns = usual_ns;
  for (TracedStep& step : slow->steps) {
    step.usual_ns = UsualLengthOf(step.key, step.key);
  }
  slow->verdict = FindCause(slow->steps, usual_ns);
}

void Subject::Finish(bool wants_all_dead_ends) {
  if (sample_.empty()) {
    return;
  }
  const int64_t usual_ns = UsualTotal();
  for (Case& slow : slowest_.cases) {
    Judge(usual_ns, &slow);
  }
  if (album_ != nullptr) {
    for (auto& [number, exhibit] : album_->exhibits()) {
      Judge(usual_ns, &exhibit.shown);
      // A later output is bound to be older than the usual first one.
      if (exhibit.is_reuse) {
        exhibit.shown.verdict.reset();
      }
    }
  }
  for (size_t hop = 0; hop < dead_ends_.size(); ++hop) {
    const int64_t so_far_ns = UsualLengthOf(
        {}, {static_cast<uint16_t>(hop), Phase::kWorker, StepKind::kWorker});
    for (Case& slow : dead_ends_[hop].cases) {
      Judge(so_far_ns, &slow);
      slow.rank.second = SaturatingAdd(slow.rank.second, usual_ns - so_far_ns);
      // A later output of the same message may have gone the whole way.
      const bool is_listed = absl::c_any_of(slowest_.cases, [&](const Case& c) {
        return c.span.begin_ns == slow.span.begin_ns;
      });
      if (!is_listed &&
          (wants_all_dead_ends || (slow.verdict && slow.verdict->is_notable &&
                                   !slow.verdict->is_usual))) {
        slowest_.Add(std::move(slow));
      }
    }
  }
}

}  // namespace apollo::cyber::perf
