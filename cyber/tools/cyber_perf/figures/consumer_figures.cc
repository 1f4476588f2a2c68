#include "cyber/tools/cyber_perf/figures/consumer_figures.h"

#include <algorithm>

#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

inline ConsumerFigures::Member& ConsumerFigures::MemberOf(
    const ConsumerId& id) {
  const bool has_place = id.reader.index < members_.size() &&
                         id.index < members_[id.reader.index].size();
  return has_place && members_[id.reader.index][id.index].counts != nullptr
             ? members_[id.reader.index][id.index]
             : AddMember(id);
}

ConsumerFigures::Member& ConsumerFigures::AddMember(const ConsumerId& id) {
  members_.resize(std::max<size_t>(members_.size(), id.reader.index + 1));
  std::vector<Member>& members = members_[id.reader.index];
  members.resize(std::max<size_t>(members.size(), id.index + 1));
  Member& member = members[id.index];
  Named& named = by_name_[id.name];
  named.processes.push_back(id.reader.process);
  member.counts = &named.counts;
  member.process = id.reader.process;
  return member;
}

void ConsumerFigures::Add(const fact::Callback& callback) {
  Member& member = MemberOf(callback.consumer);
  ConsumerCounts& counts = *member.counts;
  if (member.waiting > 0 && !callback.is_first) {
    const bool is_whole = scope_.coverage().IsWhole(
        member.process, {member.waiting_span.begin_ns, callback.begin_ns});
    (is_whole ? counts.skipped : counts.maybe_skipped) += member.waiting;
  }
  member.waiting = 0;
  member.waiting_span = {};
  if (!scope_.InRange(callback.due_ns())) {
    return;
  }
  ++counts.callbacks;
  counts.guessed_callbacks += callback.is_guess ? 1 : 0;
  if (callback.dispatch_ns) {
    const int64_t queue_ns = callback.begin_ns - *callback.dispatch_ns;
    counts.queue_time.Add(queue_ns);
    counts.worst_queue.Offer({queue_ns, *callback.dispatch_ns,
                              callback.message.seq, member.process});
  }
}

void ConsumerFigures::Add(const fact::CallbackEnd& end) {
  const fact::Callback& callback = end.callback;
  if (scope_.InRange(callback.due_ns())) {
    const Member& member = MemberOf(callback.consumer);
    const int64_t callback_ns = end.end_ns - callback.begin_ns;
    member.counts->callback_time.Add(callback_ns);
    member.counts->usage.Add(member.process, callback_ns, end.usage);
    member.counts->worst_callback.Offer(
        {callback_ns, callback.begin_ns, callback.message.seq, member.process});
  }
}

void ConsumerFigures::Add(const fact::Skip& skip) {
  if (!scope_.InRange(skip.dispatch_ns)) {
    return;
  }
  Member& member = MemberOf(skip.consumer);
  switch (skip.outcome) {
    case fact::Skip::kSkipped:
      ++member.counts->skipped;
      break;
    case fact::Skip::kMaybeSkipped:
      ++member.counts->maybe_skipped;
      break;
    case fact::Skip::kUndecided:
      ++member.waiting;
      member.waiting_span.Cover({skip.dispatch_ns, skip.dispatch_ns});
      break;
  }
}

void ConsumerFigures::Finish() {
  for (const std::vector<Member>& members : members_) {
    // So many names are free text in the adder, rather than readers that stop.
    if (members.size() == kMaxReadersPerChannel) {
      continue;
    }
    for (const Member& member : members) {
      if (member.waiting >= Activity::kRhythm) {
        ConsumerCounts& counts = *member.counts;
        counts.stall.Offer(scope_.FindStall(
            member.process, member.waiting_span.begin_ns,
            std::max(counts.queue_time.max(), counts.callback_time.max()),
            member.waiting_span.end_ns));
      }
    }
  }
}

void ConsumerFigures::Reset() {
  for (auto& [name, named] : by_name_) {
    named.counts = {};
  }
}

}  // namespace apollo::cyber::perf
