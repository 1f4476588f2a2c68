#include "cyber/tools/cyber_perf/pairing/hop_linker.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

using fact::LinkRule;

constexpr size_t kMaxOpenRuns = 64;

// A race between a dispatch and a swap can make one or two outputs look queued.
constexpr int64_t kOutputsThatProveAQueue = 3;

}  // namespace

void HopLinker::AddInputStage(const Event& event, ReceiptId receipt,
                              const Port& port, bool has_several_callbacks) {
  input_port_ = &port;
  has_several_callbacks_ = has_several_callbacks;
  InputPtr input = inputs_.Find(receipt);
  if (input == nullptr) {
    input = inputs_.Add(receipt);
    input->id = receipt;
    input->arrived_ns = event.stamp_ns;
  }
  const TransPerf stage = event.stage();
  if (stage < TransPerf::DISPATCH) {
    return;
  }
  if (input->dispatch_ns == kNoStamp) {
    input->dispatch_ns = input->queued_ns = event.stamp_ns;
    delayed_.PushBack({DelayedEvent::kDispatch, event.stamp_ns, input});
  }
  if (stage == TransPerf::NOTIFY) {
    input->queued_ns = event.stamp_ns;
  } else if (stage == TransPerf::FETCH || stage == TransPerf::CALLBACK) {
    delayed_.PushBack({DelayedEvent::kFetch, event.stamp_ns, input});
  }
}

void HopLinker::AddOutput(std::shared_ptr<ChainOutput> output,
                          const Port& port) {
  const int64_t sent_ns = output->leg.send.sent_ns;
  if (std::exchange(output_port_, &port) == nullptr) {
    first_sent_ns_ = sent_ns;
  }
  delayed_.PushBack(
      {DelayedEvent::kOutput, sent_ns, nullptr, std::move(output)});
}

void HopLinker::AddSwap(const Event& event, const TracedTask& task) {
  if (task_ == nullptr || IsSendingTask(task)) {
    delayed_.PushBack({event.step() == SchedPerf::SWAP_IN
                           ? DelayedEvent::kRunBegin
                           : DelayedEvent::kRunEnd,
                       event.stamp_ns, nullptr, nullptr, &task,
                       event.scheduling.state == TaskState::READY});
  }
}

void HopLinker::SetSource(ReceiptId receipt,
                          std::shared_ptr<ChainOutput> source) {
  if (const InputPtr input = inputs_.Find(receipt)) {
    input->source = std::move(source);
  }
}

void HopLinker::Settle(int64_t now_ns, SettleMode mode) {
  const bool is_end = mode == SettleMode::kEndOfTrace;
  const auto is_older = [&](int64_t stamp_ns, int64_t horizons) {
    return is_end ||
           std::abs(now_ns - stamp_ns) > horizons * context_.horizon_ns;
  };
  // The task is chosen half a horizon after the first send. That gives Dataflow
  // time to sample, and the run that made the send has not been replayed yet.
  if (task_ == nullptr && input_port_ != nullptr && output_port_ != nullptr &&
      is_older(first_sent_ns_ - context_.horizon_ns / 2, 1)) {
    ChooseSendingTask();
  }
  for (; !delayed_.empty() && is_older(delayed_.front().stamp_ns, 1);
       delayed_.PopFront()) {
    Replay(delayed_.front());
  }
  while (!inputs_.empty() && is_older(inputs_.front().arrived_ns, 2)) {
    inputs_.PopFront();
  }
  if (is_end) {
    LinkUndecided(unconsumed_.empty() ? Backlog::kAllHandled
                                      : Backlog::kCutShort);
  } else if (!unconsumed_.empty() &&
             is_older(unconsumed_.front()->arrived_ns, 2)) {
    LinkUndecided(Backlog::kNeverCleared);
  }
  if (is_end && output_port_ != nullptr) {
    sinks_.Publish(fact::HopSender{hop_, process_, input_port_ != nullptr,
                                   task_ != nullptr ? task_->name : ""});
  }
}

void HopLinker::ChooseSendingTask() {
  task_ = LikeliestTask(output_port_->at_sends, input_port_->channel);
  if (task_ != nullptr) {
    const TracedTask* fetcher =
        LikeliestTask(input_port_->at_fetches, input_port_->channel);
    task_is_driven_ = dataflow_.IsDrivenBy(*task_, *input_port_);
    task_fetches_ = fetcher != nullptr && IsSendingTask(*fetcher);
  }
}

bool HopLinker::IsSendingTask(const TracedTask& task) const {
  return &task == task_ ||
         (task_ != nullptr && IsPoolTask(*task_) && IsPoolTask(task));
}

void HopLinker::Replay(const DelayedEvent& event) {
  switch (event.type) {
    case DelayedEvent::kDispatch:
      return ReplayDispatch(event.input);
    case DelayedEvent::kFetch:
      fetches_since_output_ +=
          std::exchange(fetched_, event.input) != event.input ? 1 : 0;
      return;
    case DelayedEvent::kOutput:
      return ReplayOutput(event.output);
    case DelayedEvent::kRunBegin:
      return ReplayRunBegin(event);
    case DelayedEvent::kRunEnd:
      return ReplayRunEnd(event);
  }
}

void HopLinker::ReplayDispatch(const InputPtr& input) {
  newest_ = input;
  ++dispatches_since_output_;
  sinks_.Publish(fact::HopInput{hop_, process_, input->dispatch_ns});
  if (task_is_driven_) {
    if (!unconsumed_.empty() &&
        input->dispatch_ns - unconsumed_.front()->dispatch_ns >
            context_.horizon_ns) {
      LinkUndecided(Backlog::kNeverCleared);
    }
    unconsumed_.PushBack(input);
  }
}

void HopLinker::ReplayOutput(const std::shared_ptr<ChainOutput>& output) {
  const bool in_run = !open_runs_.empty();
  const bool by_fetch = fetched_ != nullptr && !has_several_callbacks_ &&
                        (!in_run || task_fetches_);
  const int64_t inputs =
      by_fetch ? fetches_since_output_ : dispatches_since_output_;
  dispatches_since_output_ = fetches_since_output_ = 0;
  const auto uncertainty = !in_run && inputs != 1 && newest_ != nullptr
                               ? fact::Link::kOutOfStep
                               : fact::Link::kNone;

  if (by_fetch) {
    Link(fetched_, LinkRule::kCallback, uncertainty, output.get());
  } else if (!in_run) {
    Link(newest_, LinkRule::kNewestBeforeSend, uncertainty, output.get());
  } else if (Run& run = open_runs_.back(); task_is_driven_) {
    ConsumeOldestInput(&run);
    undecided_.push_back({output, run.inputs});
  } else {
    Link(run.inputs.newest, LinkRule::kNewestBeforeRun, uncertainty,
         output.get());
  }
}

void HopLinker::ReplayRunBegin(const DelayedEvent& event) {
  if (!IsSendingTask(*event.task)) {
    return;
  }
  // A run whose SWAP_OUT is missing is forgotten.
  const auto stale = absl::c_find_if(open_runs_, [&](const Run& run) {
    return open_runs_.size() == kMaxOpenRuns ||
           (run.task == event.task && !run.task->runs_on_threads);
  });
  if (stale != open_runs_.end()) {
    open_runs_.erase(stale);
  }
  open_runs_.push_back({event.task, event.stamp_ns, {newest_, nullptr}, false});
}

void HopLinker::ReplayRunEnd(const DelayedEvent& event) {
  const auto run =
      std::find_if(open_runs_.rbegin(), open_runs_.rend(),
                   [&](const Run& open) { return open.task == event.task; });
  if (run == open_runs_.rend()) {
    return;
  }
  if (event.ends_ready) {
    ConsumeOldestInput(&*run);
  }
  if (!run->is_callback) {
    // The run found its queue empty, so any input that was queued before it and
    // never consumed had been overwritten.
    bool skipped = false;
    for (;
         !unconsumed_.empty() && unconsumed_.front()->queued_ns < run->begin_ns;
         unconsumed_.PopFront()) {
      skipped = true;
    }
    LinkUndecided(skipped ? Backlog::kSomeSkipped : Backlog::kAllHandled);
    queue_is_unknown_ = false;
  } else if (unconsumed_.empty()) {
    LinkUndecided(Backlog::kAllHandled);
  }
  open_runs_.erase(std::next(run).base());
}

// A run that sends, or that ends READY, is a callback and takes one input.
void HopLinker::ConsumeOldestInput(Run* run) {
  if (std::exchange(run->is_callback, true) || unconsumed_.empty()) {
    return;
  }
  // A reader has no callback without a message, so its input may even have come
  // between the swap and the fetch.
  if (unconsumed_.front()->dispatch_ns <= run->begin_ns ||
      IsNamedAsReader(*task_, input_port_->channel)) {
    run->inputs.oldest = unconsumed_.front();
    unconsumed_.PopFront();
  }
}

// If the task had a callback for every input, it took them in order. Otherwise
// the trace cannot show which it skipped, and each run is given the newest.
void HopLinker::LinkUndecided(Backlog backlog) {
  const bool has_queue = outputs_from_queue_ >= kOutputsThatProveAQueue;
  queue_is_unknown_ |= backlog == Backlog::kNeverCleared;
  const bool in_order =
      !queue_is_unknown_ && (backlog == Backlog::kAllHandled ||
                             (backlog == Backlog::kCutShort && has_queue));
  for (const auto& [output, inputs] : undecided_) {
    const bool differ =
        inputs.oldest != nullptr && inputs.oldest != inputs.newest;
    if (in_order && inputs.oldest != nullptr) {
      outputs_from_queue_ += differ ? 1 : 0;
      Link(inputs.oldest, LinkRule::kOldestUnconsumed, fact::Link::kNone,
           output.get());
    } else {
      const bool may_be_older =
          queue_is_unknown_ ||
          (differ && (has_queue || backlog != Backlog::kSomeSkipped));
      Link(inputs.newest, LinkRule::kNewestBeforeRun,
           may_be_older ? fact::Link::kBacklog : fact::Link::kNone,
           output.get());
    }
  }
  undecided_.clear();
  while (backlog == Backlog::kNeverCleared && !unconsumed_.empty()) {
    unconsumed_.PopFront();
  }
}

void HopLinker::Link(const InputPtr& input, LinkRule rule,
                     fact::Link::Uncertainty uncertainty, ChainOutput* output) {
  output->is_linked = true;
  fact::Link link = {hop_, output->leg.send, std::nullopt, rule, uncertainty};
  if (input != nullptr) {
    const TimeSpan span = {input->dispatch_ns, link.output.sent_ns};
    if (span.length_ns() <= context_.horizon_ns &&
        context_.IsSeen(process_, span)) {
      output->input = input;
      link.input = {input->id, input->dispatch_ns,
                    !std::exchange(input->is_used, true)};
    }
  }
  sinks_.Publish(link);
}

}  // namespace apollo::cyber::perf
