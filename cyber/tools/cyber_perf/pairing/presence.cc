#include "cyber/tools/cyber_perf/pairing/presence.h"

#include <algorithm>
#include <utility>

#include "cyber/tools/cyber_perf/pairing/stages.h"

namespace apollo::cyber::perf {

namespace {

bool IsOfWriter(const Event& event) {
  return event.type == EventType::TRANS_EVENT &&
         event.stage() < kFirstReaderStage;
}

// Returns whether the task has come to rest with this event.
bool AddStep(const Event& event, Presence* task) {
  if (task->busy_since_ns == kNoStamp) {
    task->busy_since_ns = event.stamp_ns;
  }
  task->open_runs += event.step() == SchedPerf::SWAP_IN ? 1 : 0;
  if (event.step() != SchedPerf::SWAP_OUT) {
    return false;
  }
  task->open_runs = std::max(task->open_runs - 1, 0);
  const bool rests =
      task->open_runs == 0 && (IsThreadProcessor(event.scheduling.processor) ||
                               event.scheduling.state != TaskState::READY);
  if (rests) {
    task->longest_busy_ns =
        std::max(task->longest_busy_ns,
                 event.stamp_ns - std::exchange(task->busy_since_ns, kNoStamp));
  }
  return rests;
}

// Returns whether the event is of another message than the one before.
bool AddStage(const Event& event, TimeSpan range, Presence* channel) {
  channel->lowest_seq = std::min(channel->lowest_seq, event.seq);
  channel->highest_seq = std::max(channel->highest_seq, event.seq);
  if (range.Contains(event.stamp_ns)) {
    channel->lowest_seq_within =
        std::min(channel->lowest_seq_within, event.seq);
    channel->highest_seq_within =
        std::max(channel->highest_seq_within, event.seq);
  }
  const bool is_new =
      IsOfWriter(event) ? event.stage() == TransPerf::TRANSMIT_BEGIN
                        : channel->count == 0 || event.seq != channel->last_seq;
  channel->last_seq = event.seq;
  return is_new;
}

}  // namespace

Actor Actor::Of(const Event& event, const Source& source) {
  if (event.type == EventType::SCHED_EVENT) {
    return {kTask, source.name, 0, {}};
  }
  return IsOfWriter(event) ? Actor{kWriter, source.name, source.writer_id, {}}
                           : Actor{kReader, source.name, 0, source.reader};
}

void Presence::Add(const Event& event, TimeSpan range) {
  span.Cover({event.stamp_ns, event.stamp_ns});
  if (event.type == EventType::SCHED_EVENT ? AddStep(event, this)
                                           : AddStage(event, range, this)) {
    ++count;
    count_before += event.stamp_ns < range.begin_ns ? 1 : 0;
  }
}

void Presences::Add(const Event& event) {
  if (!event.is_event() || (event.type == EventType::SCHED_EVENT &&
                            event.step() == SchedPerf::RT_CREATE)) {
    return;
  }
  const size_t place = 2 * size_t{event.source} + (IsOfWriter(event) ? 1 : 0);
  if (place >= by_source_.size()) {
    by_source_.resize(2 * sources_.sources().size());
  }
  if (by_source_[place] == nullptr) {
    by_source_[place] =
        &by_actor_[Actor::Of(event, sources_.sources()[event.source])];
  }
  by_source_[place]->Add(event, range_);
}

const Presence* Presences::Find(const Actor& actor) const {
  const auto found = by_actor_.find(actor);
  return found != by_actor_.end() ? &found->second : nullptr;
}

}  // namespace apollo::cyber::perf
