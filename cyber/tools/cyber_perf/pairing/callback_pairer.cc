#include "cyber/tools/cyber_perf/pairing/callback_pairer.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/pairing/usage.h"

namespace apollo::cyber::perf {

namespace {

// A consumer may be this many messages behind, besides those of one horizon.
constexpr int64_t kMaxBacklog = 8192;
constexpr size_t kMaxOpenCallbacks = 64;

}  // namespace

CallbackPairer::CallbackPairer(ReaderId reader, const ReceiptQueue& receipts,
                               const SendLog& sends,
                               const PairingContext& context,
                               const FactSinks& sinks)
    : reader_(reader), sends_(sends), context_(context), sinks_(sinks) {
  for (int64_t i = receipts.begin_index(); i < receipts.end_index(); ++i) {
    if (receipts[i].stages.Has(TransPerf::DISPATCH)) {
      AddDispatch(receipts[i].key(), receipts[i].stamp(TransPerf::DISPATCH));
    }
  }
}

uint32_t CallbackPairer::IndexOf(absl::string_view name) {
  for (const Consumer& consumer : consumers_) {
    if (consumer.id.name == name) {
      return consumer.id.index;
    }
  }
  const auto index = static_cast<uint32_t>(consumers_.size());
  consumers_.push_back({{reader_, index, name}});
  return index;
}

void CallbackPairer::AddDispatch(MessageKey message, int64_t stamp_ns) {
  const Novelty novelty = NoveltyOf(message, stamp_ns);
  Dispatch& dispatch = dispatches_.Extend(message.seq);
  dispatch.stamp_ns = stamp_ns;
  dispatch.writer = message.writer;
  dispatch.settled = dispatch.unsure = 0;
  dispatch.novelty = novelty;
}

CallbackPairer::Novelty CallbackPairer::NoveltyOf(MessageKey message,
                                                  int64_t stamp_ns) const {
  int dispatches = 0;
  ForEachOf(message, dispatches_, [&](int64_t index) {
    const Dispatch& earlier = dispatches_[index];
    const bool is_recent = stamp_ns - earlier.stamp_ns <= kRedispatchNs;
    dispatches += is_recent && earlier.novelty != Novelty::kRepeat ? 1 : 0;
    return is_recent;
  });
  if (dispatches == 0 || message.writer != kUnknownWriter) {
    return dispatches == 0 ? Novelty::kNew : Novelty::kRepeat;
  }
  // Without ids, only a send of its own shows it to be another writer's.
  int sends = 0;
  const bool has_all = ForEachOf(message, sends_, [&](int64_t index) {
    sends += stamp_ns - sends_[index].sent_ns() <= kRedispatchNs ? 1 : 0;
    return true;
  });
  if (sends > dispatches) {
    return Novelty::kNew;
  }
  return has_all && sends == dispatches ? Novelty::kRepeat : Novelty::kUnknown;
}

// Without writer ids, several dispatches may fit. A consumer takes them in
// order, but one that has just joined or that skips at all goes on with the
// newest.
CallbackPairer::Choice CallbackPairer::FindDispatch(const Consumer& consumer,
                                                    MessageKey message) const {
  const bool has_joined = consumer.next != kNoIndex;
  int64_t newest = kNoIndex;
  int64_t oldest = kNoIndex;
  ForEachOf(message, dispatches_, [&](int64_t index) {
    const Dispatch& dispatch = dispatches_[index];
    if ((dispatch.settled & Only(consumer)) != 0) {
      return true;
    }
    // It may even lie behind, since two threads may queue their messages in
    // another order than they dispatched them.
    if (newest == kNoIndex) {
      newest = oldest = index;
      return true;
    }
    const bool is_ahead =
        has_joined
            ? index >= consumer.next
            : index + 1 == oldest && dispatch.stamp_ns >= consumer.created_ns &&
                  dispatches_[oldest].stamp_ns - dispatch.stamp_ns <=
                      kRedispatchNs;
    if (is_ahead) {
      oldest = index;
      newest = dispatches_[newest].novelty == Novelty::kRepeat ? index : newest;
    }
    return is_ahead;
  });
  const bool skips =
      has_joined &&
      oldest > std::max(consumer.next, dispatches_.begin_index()) &&
      dispatches_[oldest - 1].novelty != Novelty::kRepeat;
  return {skips ? newest : oldest, skips && newest != oldest};
}

int64_t CallbackPairer::DispatchTimeFor(uint32_t consumer,
                                        MessageKey message) const {
  const int64_t index = FindDispatch(consumers_[consumer], message).index;
  return index != kNoIndex ? dispatches_[index].stamp_ns : kNoStamp;
}

fact::Callback CallbackPairer::FactOf(const Consumer& consumer,
                                      const OpenCallback& open) {
  fact::Callback callback = {consumer.id,   {open.writer, open.seq},
                             std::nullopt,  open.begin_ns,
                             open.is_first, open.is_guess};
  if (open.dispatch_ns != kNoStamp) {
    callback.dispatch_ns = open.dispatch_ns;
  }
  return callback;
}

void CallbackPairer::BeginCallback(uint32_t index, MessageKey message,
                                   int64_t stamp_ns, int64_t created_ns) {
  Consumer& consumer = consumers_[index];
  const bool is_first =
      consumer.next == kNoIndex || consumer.created_ns != created_ns;
  consumer.created_ns = created_ns;
  const auto [dispatch, is_guess] = FindDispatch(consumer, message);
  OpenCallback callback = {message.seq,    kNoStamp, stamp_ns,
                           message.writer, is_first, is_guess};
  if (is_first) {
    Join(dispatch != kNoIndex ? dispatch : dispatches_.end_index(), &consumer);
  }
  if (dispatch != kNoIndex) {
    callback.dispatch_ns = dispatches_[dispatch].stamp_ns;
    dispatches_[dispatch].settled |= Only(consumer);
    PassOver(dispatch + 1, stamp_ns, &consumer);
  }
  sinks_.Publish(FactOf(consumer, callback));
  if (consumer.open_callbacks.size() == kMaxOpenCallbacks) {
    consumer.open_callbacks.erase(consumer.open_callbacks.begin());
  }
  consumer.open_callbacks.push_back(callback);
}

void CallbackPairer::Join(int64_t first_dispatch, Consumer* consumer) {
  int64_t& next = consumer->next;
  for (next = std::max(next, dispatches_.begin_index());
       next < first_dispatch &&
       (consumer->created_ns == kNoStamp ||
        dispatches_[next].stamp_ns < consumer->created_ns);
       ++next) {
    dispatches_[next].settled |= Only(*consumer);
  }
}

void CallbackPairer::PassOver(int64_t until, int64_t stamp_ns,
                              Consumer* consumer) {
  int64_t& next = consumer->next;
  for (next = std::max(next, dispatches_.begin_index()); next < until; ++next) {
    Dispatch& dispatch = dispatches_[next];
    if (!context_.coverage.IsWhole(reader_.process,
                                   {dispatch.stamp_ns, stamp_ns})) {
      dispatch.unsure |= Only(*consumer);
    }
  }
}

void CallbackPairer::EndCallback(uint32_t consumer, MessageKey message,
                                 int64_t stamp_ns,
                                 const event::ThreadUsage* measured,
                                 TracedTask* task) {
  std::vector<OpenCallback>& open = consumers_[consumer].open_callbacks;
  const auto callback =
      std::find_if(open.rbegin(), open.rend(), [&](const OpenCallback& c) {
        return c.seq == message.seq && c.writer == message.writer;
      });
  if (callback == open.rend()) {
    return;
  }
  if (context_.coverage.IsSeen(reader_.process,
                               {callback->begin_ns, stamp_ns})) {
    fact::CallbackEnd end = {FactOf(consumers_[consumer], *callback), stamp_ns};
    if (measured != nullptr) {
      end.usage = Divide(stamp_ns - callback->begin_ns, *measured);
    }
    if (task != nullptr) {
      end.task = task->id;
      TaskPairer::AddCallback(end, task);
    }
    sinks_.Publish(end);
  }
  open.erase(std::next(callback).base());
}

void CallbackPairer::Settle(int64_t now_ns, SettleMode mode) {
  const bool has_ended =
      mode == SettleMode::kEndOfTrace ||
      now_ns - context_.coverage.LifeOf(reader_.process).span.end_ns >
          context_.horizon_ns;
  while (!dispatches_.empty() && (has_ended || MayCloseOldest(now_ns, mode))) {
    CloseOldest();
  }
  if (has_ended) {
    dispatches_.Release();
  }
  if (mode == SettleMode::kEndOfTrace) {
    for (Consumer& consumer : consumers_) {
      consumer.open_callbacks = std::vector<OpenCallback>();
    }
  }
}

bool CallbackPairer::MayCloseOldest(int64_t now_ns, SettleMode mode) const {
  const int64_t age_ns = std::abs(now_ns - dispatches_.front().stamp_ns);
  const bool is_awaited = absl::c_any_of(consumers_, [&](const Consumer& c) {
    return c.next != kNoIndex && c.next <= dispatches_.begin_index();
  });
  if (is_awaited) {
    return age_ns > context_.horizon_ns && dispatches_.size() > kMaxBacklog;
  }
  return age_ns > context_.horizon_ns ||
         (mode == SettleMode::kLive && age_ns > kLiveLagNs) ||
         (mode == SettleMode::kSaveMemory &&
          dispatches_.size() > kMessagesKept);
}

void CallbackPairer::CloseOldest() {
  using fact::Skip;
  const Dispatch& dispatch = dispatches_.front();
  for (const Consumer& consumer : consumers_) {
    if (dispatch.novelty == Novelty::kRepeat || consumer.next == kNoIndex ||
        (dispatch.settled & Only(consumer)) != 0) {
      continue;
    }
    Skip skip = {consumer.id, dispatch.seq, dispatch.stamp_ns, Skip::kSkipped};
    if (consumer.next <= dispatches_.begin_index()) {
      skip.outcome = Skip::kUndecided;
    } else if ((dispatch.unsure & Only(consumer)) != 0 ||
               dispatch.novelty == Novelty::kUnknown) {
      skip.outcome = Skip::kMaybeSkipped;
    }
    sinks_.Publish(skip);
  }
  dispatches_.PopFront();
}

}  // namespace apollo::cyber::perf
