#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_CASEBOOK_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_CASEBOOK_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "cyber/tools/cyber_perf/explain/history.h"
#include "cyber/tools/cyber_perf/explain/layout.h"
#include "cyber/tools/cyber_perf/explain/question.h"
#include "cyber/tools/cyber_perf/explain/subject.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// Keeps the slowest cases of every subject, in the same pass that makes the
// figures. A case is laid out a horizon after its end, when the runs around it
// have ended too. Memory does not grow with the length of the trace.
class Casebook final : public FactSink {
 public:
  // A message that has the seq in question, on some channel.
  struct Sighting {
    fact::Send send;
    // The readers that passed over it.
    std::vector<absl::string_view> skipped_by = {};
  };

  // Cases count if they begin in `range`. Without a question, it keeps only
  // those that are long enough to have a cause. With `albums`, it keeps cases
  // only of the subjects named there. That and `context` must outlive this.
  Casebook(const PairingContext& context, TimeSpan range,
           std::optional<Question> question,
           const AlbumPlans* albums = nullptr);

  using FactSink::Add;
  void Add(const fact::NewChannel& channel) override;
  void Add(const fact::Send& send) override;
  void Add(const fact::Delivery& delivery) override;
  void Add(const fact::CallbackEnd& end) override;
  void Add(const fact::Skip& skip) override;
  void Add(const fact::Work& work) override;
  void Add(const fact::ServiceCall& call) override { history_.Add(call); }
  void Add(const fact::NewTask& task) override;
  void Add(const fact::Run& run) override;
  void Add(const fact::ProcessStop& stop) override { history_.Add(stop); }
  void Add(const fact::NewChain& chain) override;
  void Add(const fact::Journey& journey) override;
  void Add(const fact::DeadEnd& end) override;

  // These follow the Pairer's settling, and take what it has as unfinished.
  void Settle(int64_t now_ns, const std::vector<fact::Unfinished>& unfinished);
  void Finish(int64_t now_ns, const std::vector<fact::Unfinished>& unfinished);

  const std::optional<Question>& question() const { return question_; }
  // The chains come first, in their order.
  const std::deque<Subject>& subjects() const { return subjects_; }
  // This is by channel, and empty unless the question has a seq.
  const std::map<absl::string_view, Sighting>& sightings() const {
    return sightings_;
  }

 private:
  struct ChannelEntry {
    absl::string_view name;
    Subject* subject = nullptr;
    // This is by the reader's index, and then by the consumer's.
    std::vector<std::vector<Subject*>> consumers = {};
  };
  struct TaskEntry {
    absl::string_view name;
    int process;
    // It is null if the task is not shown.
    Subject* subject;
  };
  struct Pending {
    Subject* subject;
    int64_t number;
    int64_t end_ns;
    Way way;
    // Whether `number` is one of the subject's album.
    bool is_for_album = false;
  };

  Subject* NewSubject(Subject::Kind kind, absl::string_view name);
  // Tasks of one name are one subject within one program, and so are readers.
  Subject* SubjectOf(Subject::Kind kind, absl::string_view name, int process);
  std::optional<Question::Rank> RankOf(TimeSpan span, int64_t begin_ns,
                                       std::optional<uint64_t> seq) const;
  // Calls `make_way` only if the subject wants the case.
  template <typename MakeWay>
  void Offer(Subject* subject, TimeSpan span, int64_t begin_ns,
             std::optional<uint64_t> seq, MakeWay make_way);
  template <typename MakeWay>
  void OfferToAlbum(Subject* subject, TimeSpan span, int64_t begin_ns,
                    std::optional<uint64_t> seq, Album::Role role,
                    MakeWay make_way);
  void Defer(Pending pending);
  // Lays out the cases that ended before `end_ns`, and drops the unwanted.
  void Resolve(int64_t end_ns);
  // These return whether they are done with it.
  bool ResolveCase(const Pending& pending, int64_t end_ns);
  bool ResolveExhibit(const Pending& pending, int64_t end_ns);
  void AddNeighbours(const Way& way, Case* laid_out) const;
  void SetOpenRuns(int64_t now_ns,
                   const std::vector<fact::Unfinished>& unfinished);

  const PairingContext& context_;
  const TimeSpan range_;
  const std::optional<Question> question_;
  const AlbumPlans* const albums_;
  History history_;
  std::deque<Subject> subjects_;
  std::deque<std::vector<std::string>> chains_;
  std::vector<ChannelEntry> channels_;
  std::vector<TaskEntry> tasks_;
  std::map<std::tuple<Subject::Kind, absl::string_view, int>, Subject*>
      subject_by_name_;
  std::map<absl::string_view, Sighting> sightings_;
  std::vector<Pending> pending_;
  size_t pending_limit_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_CASEBOOK_H_
