#include "cyber/tools/cyber_perf/explain/casebook.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"

namespace apollo::cyber::perf {

namespace {

// A trace has few chains, and may have thousands of channels. The size does not
// depend on the question, so that `explain` agrees with a finding.
int SampleSizeOf(Subject::Kind kind) {
  return kind == Subject::kChain ? 1023 : kind == Subject::kChannel ? 63 : 127;
}

// A journey is published two horizons after its end, and may be one long.
constexpr int64_t kHorizonsRemembered = 3;

constexpr size_t kLeastPendingLimit = 16'384;

constexpr size_t kMaxNeighboursOfChain = 96;
constexpr size_t kMaxNeighbours = 12;

// A reader's task runs once more after its last callback, to find no message.
bool IsEmptyRun(const fact::Run& run) {
  constexpr int64_t kLongestNs = 50'000;
  return !IsThreadProcessor(run.processor) &&
         run.end_state == TaskState::DATA_WAIT && !run.wait_ns &&
         run.span.length_ns() < kLongestNs;
}

int SenderOf(const Way& way) {
  if (const auto* chain = std::get_if<ChainWay>(&way)) {
    return chain->legs.front().send.process;
  }
  const auto* const message = std::get_if<ChannelWay>(&way);
  return message != nullptr ? message->send.process
                            : std::get<Stint>(way).process;
}

// Such a way needs no runs to be laid out.
bool IsTransportOnly(const Way& way) {
  const auto* const message = std::get_if<ChannelWay>(&way);
  return message != nullptr && message->arrived_ns == message->end_ns;
}

}  // namespace

Casebook::Casebook(const PairingContext& context, TimeSpan range,
                   std::optional<Question> question, const AlbumPlans* albums)
    : context_(context),
      range_(range),
      question_(std::move(question)),
      albums_(albums),
      pending_limit_(kLeastPendingLimit) {}

Subject* Casebook::NewSubject(Subject::Kind kind, absl::string_view name) {
  Subject& subject =
      subjects_.emplace_back(kind, std::string(name), SampleSizeOf(kind));
  if (albums_ != nullptr && albums_->contains(name)) {
    subject.OpenAlbum(albums_->at(name));
  }
  return &subject;
}

Subject* Casebook::SubjectOf(Subject::Kind kind, absl::string_view name,
                             int process) {
  // Without .meta files, each restart would seem another program.
  const Life& life = context_.coverage.LifeOf(process);
  Subject*& subject =
      subject_by_name_[{kind, name, life.HasMeta() ? life.program : -1}];
  if (subject == nullptr) {
    subject = NewSubject(kind, name);
  }
  return subject;
}

inline std::optional<Question::Rank> Casebook::RankOf(
    TimeSpan span, int64_t begin_ns, std::optional<uint64_t> seq) const {
  if (question_) {
    return question_->RankOf(span, begin_ns, seq);
  }
  return span.length_ns() >= kShortestWithCauseNs
             ? std::optional(Question::Rank{0, span.length_ns()})
             : std::nullopt;
}

template <typename MakeWay>
void Casebook::Offer(Subject* subject, TimeSpan span, int64_t begin_ns,
                     std::optional<uint64_t> seq, MakeWay make_way) {
  if (albums_ != nullptr && subject->album() == nullptr) {
    return;
  }
  if (const int64_t number =
          subject->Offer(span, seq, RankOf(span, begin_ns, seq))) {
    Defer({subject, number, span.end_ns, make_way()});
  }
  OfferToAlbum(subject, span, begin_ns, seq, Album::Role::kCounted, make_way);
}

template <typename MakeWay>
void Casebook::OfferToAlbum(Subject* subject, TimeSpan span, int64_t begin_ns,
                            std::optional<uint64_t> seq, Album::Role role,
                            MakeWay make_way) {
  if (subject->album() == nullptr) {
    return;
  }
  if (const int64_t number = subject->OfferToAlbum(span, begin_ns, seq, role)) {
    Defer({subject, number, span.end_ns, make_way(), /*is_for_album=*/true});
  }
}

void Casebook::Defer(Pending pending) {
  pending_.push_back(std::move(pending));
  if (pending_.size() >= pending_limit_) {
    Resolve(/*end_ns=*/0);
  }
}

void Casebook::Add(const fact::NewChannel& channel) {
  channels_.resize(channel.id + 1);
  channels_[channel.id] = {channel.name,
                           NewSubject(Subject::kChannel, channel.name)};
}

void Casebook::Add(const fact::Send& send) {
  if (question_ && question_->seq == send.seq &&
      range_.Contains(send.sent_ns)) {
    sightings_.try_emplace(channels_[send.id.channel].name, Sighting{send});
  }
}

void Casebook::Add(const fact::Skip& skip) {
  if (!question_ || question_->seq != skip.seq ||
      skip.outcome != fact::Skip::kSkipped) {
    return;
  }
  const auto found =
      sightings_.find(channels_[skip.consumer.reader.channel].name);
  if (found != sightings_.end() &&
      !absl::c_linear_search(found->second.skipped_by, skip.consumer.name)) {
    found->second.skipped_by.push_back(skip.consumer.name);
  }
}

void Casebook::Add(const fact::Delivery& delivery) {
  const fact::Send& send = delivery.send;
  if (range_.Contains(send.sent_ns)) {
    const ChannelEntry& channel = channels_[send.id.channel];
    Offer(channel.subject, {send.sent_ns, send.sent_ns + delivery.latency_ns()},
          send.sent_ns, send.seq,
          [&] { return ChannelWay(channel.name, delivery); });
  }
}

void Casebook::Add(const fact::CallbackEnd& end) {
  const fact::Callback& callback = end.callback;
  const auto& [reader, index, name] = callback.consumer;
  auto& readers = channels_[reader.channel].consumers;
  if (reader.index >= readers.size()) {
    readers.resize(reader.index + 1);
  }
  std::vector<Subject*>& consumers = readers[reader.index];
  if (index >= consumers.size()) {
    consumers.resize(index + 1);
  }
  if (consumers[index] == nullptr) {
    consumers[index] = SubjectOf(Subject::kReader, name, reader.process);
    history_.AddReader(name, reader.channel);
  }

  Stint stint = {Stint::kCallback,
                 reader.process,
                 name,
                 {callback.begin_ns, std::max(callback.begin_ns, end.end_ns)},
                 std::min(callback.due_ns(), callback.begin_ns),
                 end.usage};
  stint.channel = reader.channel;
  stint.message = callback.message;
  history_.Add(stint);
  if (range_.Contains(stint.due_ns)) {
    Offer(consumers[index], {stint.due_ns, stint.span.end_ns},
          callback.begin_ns, callback.message.seq, [&] { return stint; });
  }
}

void Casebook::Add(const fact::Work& work) {
  if (work.usage && work.usage->handover) {
    const TimeSpan wait = work.usage->handover->wait;
    history_.Add(Stint{Stint::kJob,
                       work.send.process,
                       work.task,
                       {wait.end_ns, work.send.sent_ns},
                       wait.begin_ns,
                       work.usage->last});
  }
}

void Casebook::Add(const fact::NewTask& task) {
  tasks_.push_back({task.name, task.process,
                    task.is_shown
                        ? SubjectOf(Subject::kTask, task.name, task.process)
                        : nullptr});
}

void Casebook::Add(const fact::Run& run) {
  if (!run.is_timed) {
    return;
  }
  const TaskEntry& task = tasks_[run.task];
  const int64_t wait_ns = std::max<int64_t>(run.wait_ns.value_or(0), 0);
  const Stint stint = {Stint::kRun,
                       task.process,
                       task.name,
                       run.span,
                       run.span.begin_ns - wait_ns,
                       run.usage,
                       run.processor,
                       run.end_state,
                       run.period_ns};
  history_.Add(stint);
  if (task.subject != nullptr && range_.Contains(run.span.begin_ns) &&
      !IsEmptyRun(run)) {
    Offer(task.subject, {stint.due_ns, run.span.end_ns}, run.span.begin_ns,
          std::nullopt, [&] { return stint; });
  }
}

void Casebook::Add(const fact::NewChain& chain) {
  chains_.push_back(chain.channels);
  NewSubject(Subject::kChain, absl::StrJoin(chain.channels, ","));
}

// A timer may use one message again and again. That ages the message, but the
// delay is in the way of the next one.
void Casebook::Add(const fact::Journey& journey) {
  if (journey.legs.empty()) {
    return;
  }
  const fact::Send& first = journey.legs.front().send;
  const fact::Journey::Leg& last = journey.legs.back();
  const TimeSpan span = {first.sent_ns,
                         last.dispatch_ns.value_or(last.send.sent_ns)};
  const auto make_way = [&] {
    return ChainWay{&chains_[journey.chain], journey.legs};
  };
  Subject* const subject = &subjects_[journey.chain];
  if (journey.is_reaction && range_.Contains(first.sent_ns)) {
    Offer(subject, span, first.sent_ns, first.seq, make_way);
  } else if (!span.Within(range_).empty()) {
    OfferToAlbum(
        subject, span, first.sent_ns, first.seq,
        journey.is_reaction ? Album::Role::kUncounted : Album::Role::kReuse,
        make_way);
  }
}

void Casebook::Add(const fact::DeadEnd& end) {
  const fact::Send& first = end.legs.front().send;
  const TimeSpan span = {first.sent_ns, end.legs.back().send.sent_ns};
  const auto rank = RankOf(span, first.sent_ns, first.seq);
  if (!rank || !range_.Contains(first.sent_ns)) {
    return;
  }
  Subject* const subject = &subjects_[end.chain];
  if (const int64_t number =
          subject->OfferDeadEnd(span, first.seq, *rank, end.legs.size() - 1)) {
    Defer({subject, number, span.end_ns,
           ChainWay{&chains_[end.chain], end.legs}});
  }
}

void Casebook::AddNeighbours(const Way& way, Case* laid_out) const {
  laid_out->neighbours = FindNeighbours(
      laid_out->steps, SenderOf(way), laid_out->span,
      std::holds_alternative<ChainWay>(way) ? kMaxNeighboursOfChain
                                            : kMaxNeighbours,
      history_, context_.coverage);
}

bool Casebook::ResolveCase(const Pending& pending, int64_t end_ns) {
  Subject& subject = *pending.subject;
  // A case that must wait is looked up only if the list needs shortening.
  if (pending.end_ns >= end_ns && end_ns != 0 &&
      !IsTransportOnly(pending.way)) {
    return false;
  }
  Case* const slow = subject.FindSlow(pending.number);
  if (slow == nullptr && !subject.IsInSample(pending.number)) {
    return true;
  }
  if (pending.end_ns >= end_ns &&
      (slow != nullptr || !IsTransportOnly(pending.way))) {
    return false;
  }
  subject.SetSteps(
      pending.number,
      LayOut(pending.way, history_, context_.coverage,
             slow != nullptr ? Depth::kWithEvidence : Depth::kTimesOnly));
  // A page shows the dead ends that turn out to be among the slowest.
  if (slow != nullptr && slow->last_hop > 0 && subject.album() != nullptr) {
    AddNeighbours(pending.way, slow);
  }
  return true;
}

bool Casebook::ResolveExhibit(const Pending& pending, int64_t end_ns) {
  Case* const shown = pending.subject->album()->Find(pending.number);
  if (shown == nullptr) {
    return true;
  }
  if (pending.end_ns >= end_ns) {
    return false;
  }
  shown->steps =
      LayOut(pending.way, history_, context_.coverage, Depth::kWithEvidence);
  AddNeighbours(pending.way, shown);
  return true;
}

void Casebook::Resolve(int64_t end_ns) {
  const auto is_done = [&](const Pending& pending) {
    return pending.is_for_album ? ResolveExhibit(pending, end_ns)
                                : ResolveCase(pending, end_ns);
  };
  pending_.erase(std::remove_if(pending_.begin(), pending_.end(), is_done),
                 pending_.end());
  pending_limit_ = std::max(kLeastPendingLimit, 2 * pending_.size());
}

void Casebook::SetOpenRuns(int64_t now_ns,
                           const std::vector<fact::Unfinished>& unfinished) {
  std::vector<Stint> runs;
  for (const auto& [id, kind, since_ns] : unfinished) {
    const TaskEntry& task = tasks_[id];
    const TimeSpan span = TimeSpan{since_ns, now_ns}.Within(
        context_.coverage.LifeOf(task.process).span);
    if (kind == fact::Unfinished::kRun && !span.empty()) {
      runs.push_back({Stint::kRun, task.process, task.name, span, since_ns});
    }
  }
  history_.SetOpenRuns(std::move(runs));
}

void Casebook::Settle(int64_t now_ns,
                      const std::vector<fact::Unfinished>& unfinished) {
  SetOpenRuns(now_ns, unfinished);
  Resolve(now_ns - context_.horizon_ns);
  history_.ForgetBefore(now_ns - kHorizonsRemembered * context_.horizon_ns);
}

void Casebook::Finish(int64_t now_ns,
                      const std::vector<fact::Unfinished>& unfinished) {
  SetOpenRuns(now_ns, unfinished);
  Resolve(INT64_MAX);
  for (Subject& subject : subjects_) {
    subject.Finish(question_ && question_->is_specific());
  }
}

}  // namespace apollo::cyber::perf
