#include "cyber/tools/cyber_perf/report/chain_link.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxOpenRuns = 64;

// One or two may come of a race between a dispatch and a swap.
constexpr int64_t kOutputsThatProveAQueue = 3;

}  // namespace

void ChainLink::Figures::Add(const Figures& other) {
  for (int rule = 0; rule < kTieRuleCount; ++rule) {
    outputs_by_rule[rule] += other.outputs_by_rule[rule];
  }
  inputs += other.inputs;
  used_inputs += other.used_inputs;
  uneven_outputs += other.uneven_outputs;
  doubtful_outputs += other.doubtful_outputs;
}

void ChainLink::AddInputStage(const Event& event, int64_t receipt,
                              const Port& port, const ReceiptQueue& queue) {
  input_port_ = &port;
  queue_ = &queue;
  if (receipt == inputs_.end_index()) {
    inputs_.PushBack(std::make_shared<ChainInput>());
    inputs_.back()->first_ns = event.stamp_ns;
  }
  if (event.id < kDispatch || !inputs_.Contains(receipt)) {
    return;
  }
  const InputPtr& input = inputs_[receipt];
  if (input->dispatch_ns == kNoStamp) {
    input->dispatch_ns = input->queued_ns = event.stamp_ns;
    waiting_.PushBack(
        {Entry::kArrival, false, event.stamp_ns, nullptr, input, nullptr});
  }
  if (event.id == kNotify) {
    input->queued_ns = event.stamp_ns;
  } else if (event.id == kFetch || event.id == kCallback) {
    waiting_.PushBack(
        {Entry::kFetched, false, event.stamp_ns, nullptr, input, nullptr});
  }
}

void ChainLink::AddOutput(std::shared_ptr<ChainOutput> output,
                          const Port& port) {
  const int64_t sent_ns = output->sent_ns;
  if (std::exchange(output_port_, &port) == nullptr) {
    first_sent_ns_ = sent_ns;
  }
  waiting_.PushBack(
      {Entry::kOutput, false, sent_ns, nullptr, nullptr, std::move(output)});
}

void ChainLink::AddSwap(const Event& event, const TaskState& task) {
  if (task_ == nullptr || IsSender(task)) {
    waiting_.PushBack({event.id == kSwapIn ? Entry::kRunBegin : Entry::kRunEnd,
                       event.scheduling.state == kStateReady, event.stamp_ns,
                       &task, nullptr, nullptr});
  }
}

void ChainLink::SetSource(int64_t receipt,
                          std::shared_ptr<ChainOutput> source) {
  if (inputs_.Contains(receipt)) {
    inputs_[receipt]->source = std::move(source);
  }
}

void ChainLink::Settle(int64_t now_ns, Patience patience) {
  const auto is_past = [&](int64_t stamp_ns, int64_t horizons) {
    return patience == Patience::kNone ||
           std::abs(now_ns - stamp_ns) > horizons * scope_.horizon_ns;
  };
  // As late as can be, while the run of the first send is still to be replayed.
  if (task_ == nullptr && reads() && sends() &&
      is_past(first_sent_ns_ - scope_.horizon_ns / 2, 1)) {
    ElectTask();
  }
  for (; !waiting_.empty() && is_past(waiting_.front().stamp_ns, 1);
       waiting_.PopFront()) {
    Replay(waiting_.front());
  }
  while (!inputs_.empty() && is_past(inputs_.front()->first_ns, 2)) {
    inputs_.PopFront();
  }
  if (patience == Patience::kNone) {
    Decide(unconsumed_.empty() ? Backlog::kAllHandled : Backlog::kCutShort);
  } else if (!unconsumed_.empty() &&
             is_past(unconsumed_.front()->first_ns, 2)) {
    Decide(Backlog::kNeverCleared);
  }
}

void ChainLink::ElectTask() {
  task_ = Dataflow::Elect(output_port_->senders, input_port_->channel);
  if (task_ != nullptr) {
    const TaskState* fetcher =
        Dataflow::Elect(input_port_->fetchers, input_port_->channel);
    task_is_driven_ = dataflow_.IsDrivenBy(*task_, *input_port_);
    task_fetches_ = fetcher != nullptr && IsSender(*fetcher);
  }
}

bool ChainLink::IsSender(const TaskState& task) const {
  return &task == task_ || (task_ != nullptr && Dataflow::IsPoolTask(*task_) &&
                            Dataflow::IsPoolTask(task));
}

void ChainLink::Replay(const Entry& entry) {
  switch (entry.type) {
    case Entry::kArrival:
      Arrive(entry.input);
      break;
    case Entry::kFetched:
      fetches_since_output_ +=
          std::exchange(fetched_, entry.input) != entry.input ? 1 : 0;
      break;
    case Entry::kOutput:
      TieOutput(entry.output);
      break;
    case Entry::kRunBegin:
      BeginRun(entry);
      break;
    case Entry::kRunEnd:
      EndRun(entry);
      break;
  }
}

void ChainLink::Arrive(const InputPtr& input) {
  newest_ = input;
  ++arrivals_since_output_;
  figures_.inputs += scope_.Counts(input->dispatch_ns) ? 1 : 0;
  if (task_is_driven_) {
    if (!unconsumed_.empty() &&
        input->dispatch_ns - unconsumed_.front()->dispatch_ns >
            scope_.horizon_ns) {
      Decide(Backlog::kNeverCleared);
    }
    unconsumed_.PushBack(input);
  }
}

void ChainLink::BeginRun(const Entry& entry) {
  if (!IsSender(*entry.task)) {
    return;
  }
  // Forget a run whose SWAP_OUT is missing.
  const auto stale =
      std::find_if(open_runs_.begin(), open_runs_.end(), [&](const Run& run) {
        return open_runs_.size() == kMaxOpenRuns ||
               (run.task == entry.task && !run.task->on_thread);
      });
  if (stale != open_runs_.end()) {
    open_runs_.erase(stale);
  }
  open_runs_.push_back({entry.task, entry.stamp_ns, newest_, nullptr, false});
}

void ChainLink::EndRun(const Entry& entry) {
  const auto run =
      std::find_if(open_runs_.rbegin(), open_runs_.rend(),
                   [&](const Run& open) { return open.task == entry.task; });
  if (run == open_runs_.rend()) {
    return;
  }
  if (entry.ends_ready) {
    Consume(&*run);
  }
  if (!run->is_callback) {
    // It found its queue empty, so what was in there had been overwritten.
    bool skipped = false;
    for (;
         !unconsumed_.empty() && unconsumed_.front()->queued_ns < run->begin_ns;
         unconsumed_.PopFront()) {
      skipped = true;
    }
    Decide(skipped ? Backlog::kSomeSkipped : Backlog::kAllHandled);
    has_lost_count_ = false;
  } else if (unconsumed_.empty()) {
    Decide(Backlog::kAllHandled);
  }
  open_runs_.erase(std::next(run).base());
}

void ChainLink::Consume(Run* run) {
  if (std::exchange(run->is_callback, true) || unconsumed_.empty()) {
    return;
  }
  // A reader has no callback without a message, so it may even be one that came
  // between the swap and the fetch.
  if (unconsumed_.front()->dispatch_ns <= run->begin_ns ||
      Dataflow::IsNamedAsReader(*task_, input_port_->channel)) {
    run->oldest = unconsumed_.front();
    unconsumed_.PopFront();
  }
}

void ChainLink::TieOutput(const std::shared_ptr<ChainOutput>& output) {
  const bool in_run = !open_runs_.empty();
  const bool by_fetch = fetched_ != nullptr && !queue_->has_repeats() &&
                        (!in_run || task_fetches_);
  if (!in_run &&
      (by_fetch ? fetches_since_output_ : arrivals_since_output_) != 1 &&
      newest_ != nullptr) {
    figures_.uneven_outputs += scope_.Counts(output->sent_ns) ? 1 : 0;
  }
  arrivals_since_output_ = fetches_since_output_ = 0;

  if (by_fetch) {
    Tie(fetched_, TieRule::kCallback, output.get());
  } else if (!in_run) {
    Tie(newest_, TieRule::kNewestBeforeSend, output.get());
  } else if (Run& run = open_runs_.back(); task_is_driven_) {
    Consume(&run);
    undecided_.push_back({output, run.newest, run.oldest});
  } else {
    Tie(run.newest, TieRule::kNewestBeforeRun, output.get());
  }
}

void ChainLink::Decide(Backlog backlog) {
  const bool has_queue = outputs_from_backlog_ >= kOutputsThatProveAQueue;
  has_lost_count_ |= backlog == Backlog::kNeverCleared;
  const bool in_order =
      !has_lost_count_ && (backlog == Backlog::kAllHandled ||
                           (backlog == Backlog::kCutShort && has_queue));
  for (const Undecided& undecided : undecided_) {
    ChainOutput* output = undecided.output.get();
    const bool differ =
        undecided.oldest != nullptr && undecided.oldest != undecided.newest;
    if (in_order && undecided.oldest != nullptr) {
      outputs_from_backlog_ += differ ? 1 : 0;
      Tie(undecided.oldest, TieRule::kOldestUnconsumed, output);
    } else {
      const bool doubtful =
          has_lost_count_ ||
          (differ && (has_queue || backlog != Backlog::kSomeSkipped));
      figures_.doubtful_outputs +=
          doubtful && scope_.Counts(output->sent_ns) ? 1 : 0;
      Tie(undecided.newest, TieRule::kNewestBeforeRun, output);
    }
  }
  undecided_.clear();
  while (backlog == Backlog::kNeverCleared && !unconsumed_.empty()) {
    unconsumed_.PopFront();
  }
}

void ChainLink::Tie(const InputPtr& input, TieRule rule, ChainOutput* output) {
  output->decided = true;
  if (input == nullptr ||
      output->sent_ns - input->dispatch_ns > scope_.horizon_ns ||
      scope_.processes[process_].blind.Overlap(input->dispatch_ns,
                                               output->sent_ns)) {
    return;
  }
  output->input = input;
  figures_.outputs_by_rule[static_cast<int>(rule)] +=
      scope_.Counts(output->sent_ns) ? 1 : 0;
  figures_.used_inputs +=
      !std::exchange(input->used, true) && scope_.Counts(input->dispatch_ns)
          ? 1
          : 0;
}

}  // namespace apollo::cyber::perf
