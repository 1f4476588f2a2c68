#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_SUBJECT_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_SUBJECT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"

#include "cyber/tools/cyber_perf/explain/album.h"
#include "cyber/tools/cyber_perf/explain/case.h"

namespace apollo::cyber::perf {

// The best few cases by rank, the best first.
struct Shortlist {
  static constexpr size_t kSize = 12;

  bool Wants(Question::Rank rank) const { return rank > rank_to_beat; }
  void Add(Case added);

  Question::Rank rank_to_beat = {INT64_MIN, INT64_MIN};
  std::vector<Case> cases;
};

// A chain, a channel, a reader or a task. It keeps its slowest cases, and a
// random sample of all from which to tell what is usual. The sample is the same
// in every reading of a trace.
class Subject {
 public:
  // Explanation.Subject in report.proto has the same numbers.
  enum Kind { kChain, kChannel, kReader, kTask };

  Subject(Kind kind, std::string name, int sample_size)
      : kind_(kind), name_(std::move(name)), sample_size_(sample_size) {}

  // Counts a case. Returns its number if its steps are wanted, and otherwise 0.
  // Without a rank it is not among the slowest.
  int64_t Offer(TimeSpan span, std::optional<uint64_t> seq,
                std::optional<Question::Rank> rank) {
    const bool is_slow = rank && slowest_.Wants(*rank);
    const uint64_t slot = SampleSlotOf(++count_);
    if (!is_slow && slot >= sample_size_) {
      return 0;
    }
    Admit(span, seq, is_slow ? rank : std::nullopt, slot);
    return count_;
  }

  // Does the same for a dead end, which is neither counted nor sampled.
  int64_t OfferDeadEnd(TimeSpan span, uint64_t seq, Question::Rank rank,
                       size_t last_hop);

  // Makes it keep the cases for a page as well.
  void OpenAlbum(const Album::Plan& plan) {
    album_ = std::make_unique<Album>(plan);
  }
  // Passes a case on to Album::Offer(). One that counts must have been counted.
  int64_t OfferToAlbum(TimeSpan span, int64_t begin_ns,
                       std::optional<uint64_t> seq, Album::Role role);

  // A case stops being wanted when others have taken its places.
  Case* FindSlow(int64_t number);
  bool IsInSample(int64_t number) const;
  void SetSteps(int64_t number, std::vector<TracedStep> steps);

  // Works out the usual times and the causes, once all steps are set. Dead ends
  // join the slowest as if the rest of their way had been usual, but unless
  // `wants_all_dead_ends`, only those with a notable cause of their own.
  void Finish(bool wants_all_dead_ends);

  Kind kind() const { return kind_; }
  const std::string& name() const { return name_; }
  int64_t count() const { return count_; }
  int64_t sample_count() const { return static_cast<int64_t>(sample_.size()); }
  // The best by rank comes first.
  const std::vector<Case>& slowest() const { return slowest_.cases; }
  // It is null unless one was opened.
  Album* album() { return album_.get(); }
  const Album* album() const { return album_.get(); }

 private:
  struct Sampled {
    struct Step {
      TracedStep::Key key;
      // Thousands of subjects have a sample each, and seven digits suffice.
      float length_ns;
    };

    int64_t number = 0;
    int64_t length_ns = 0;
    absl::InlinedVector<Step, 2> steps = {};
  };

  // This is reservoir sampling, with a hash in place of a random number.
  uint64_t SampleSlotOf(uint64_t number) const {
    if (number <= sample_size_) {
      return number - 1;
    }
    uint64_t hash = number * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return static_cast<uint64_t>(static_cast<__uint128_t>(hash) * number >> 64);
  }

  void Admit(TimeSpan span, std::optional<uint64_t> seq,
             std::optional<Question::Rank> rank, uint64_t slot);
  // Returns the median time in the steps whose keys are from `first` to `last`.
  int64_t UsualLengthOf(TracedStep::Key first, TracedStep::Key last) const;
  int64_t UsualTotal() const;
  void Judge(int64_t usual_ns, Case* slow) const;

  Shortlist slowest_;
  int64_t count_ = 0;
  int64_t last_slow_number_ = 0;
  const Kind kind_;
  const std::string name_;
  const uint64_t sample_size_;
  int64_t dead_end_count_ = 0;
  // This is by their last hop.
  std::vector<Shortlist> dead_ends_;
  std::vector<Sampled> sample_;
  std::unique_ptr<Album> album_;
  // The median of the sample when there had been so many cases.
  int64_t usual_so_far_ns_ = 0;
  int64_t usual_so_far_count_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_SUBJECT_H_
