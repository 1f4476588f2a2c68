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
// A writer that restarts sets its seq back once.
constexpr int64_t kSetbacksThatProveTwoWriters = 2;
// A job that begins this soon after another had been waiting for it.
constexpr int64_t kBackToBackNs = 200'000;

// Returns whether the sends came from runs of different tasks.
bool IsSharedByTasks(const Sightings<TracedTask>& at_sends) {
  int tasks = 0;
  int present = 0;
  for (const auto& count : at_sends.counts) {
    tasks += count.present * 10 < at_sends.samples * 9 ? 1 : 0;
    present += count.present;
  }
  return tasks > 1 && present >= at_sends.samples;
}

}  // namespace

HopLinker::HopLinker(HopId hop, int process, const PairingContext& context,
                     const Dataflow& dataflow, const FactSinks& sinks)
    : hop_(hop),
      process_(process),
      context_(context),
      dataflow_(dataflow),
      sinks_(sinks) {
  for (const TracedTask* task : dataflow.Running(process)) {
    delayed_.PushBack({DelayedEvent::kRunBegin, task->open_runs.back().begin_ns,
                       nullptr, nullptr, task});
  }
}

void HopLinker::AddInputStage(const InputStage& input_stage) {
  const auto& [event, writer, consumer, receipt, port, reader] = input_stage;
  input_port_ = &port;
  has_several_callbacks_ = reader.receipts().has_several_callbacks();
  const bool is_new = inputs_.Find(receipt) == nullptr;
  const InputPtr& input = is_new ? inputs_.Add(receipt) : inputs_.Find(receipt);
  if (is_new) {
    input->id = receipt;
    input->arrived_ns = event.stamp_ns;
  }
  const TransPerf stage = event.stage();
  if (stage < TransPerf::DISPATCH) {
    return;
  }
  if (input->dispatch_ns == kNoStamp) {
    input->dispatch_ns = input->queued_ns = event.stamp_ns;
    // A cause names the first receipt, not one for a second type.
    if (stage != TransPerf::NOTIFY &&
        !inputs_by_key_.HasSince({writer, event.seq},
                                 event.stamp_ns - kRedispatchNs)) {
      inputs_by_key_.Add({writer, event.seq}, event.stamp_ns, input);
    }
    delayed_.PushBack({DelayedEvent::kDispatch, event.stamp_ns, input});
  }
  if (stage == TransPerf::NOTIFY) {
    input->queued_ns = event.stamp_ns;
  } else if (stage == TransPerf::FETCH || stage == TransPerf::CALLBACK) {
    DelayedEvent fetch = {DelayedEvent::kFetch, event.stamp_ns, input};
    fetch.consumer = consumer;
    delayed_.PushBack(std::move(fetch));
  }
}

void HopLinker::AddCausedOutput(MessageKey cause,
                                std::shared_ptr<ChainOutput> source,
                                const fact::Work& work, const Port& port,
                                ChainOutput* output) {
  if (std::exchange(output_port_, &port) == nullptr) {
    first_sent_ns_ = work.send.sent_ns;
  }
  output->reason = fact::UntracedSend::kNamedInputNotFound;
  recorded_causes_ = work.causes.size();
  recorded_task_ = work.task.empty() ? recorded_task_ : work.task;
  fact::Link link = {hop_, work.send, std::nullopt, LinkRule::kRecorded,
                     Uncertainty::kNone};
  if (InputPtr input = inputs_by_key_.Find(cause)) {
    output->is_first_use_of_input = input->Use();
    link.input = {input->id, input->dispatch_ns, output->is_first_use_of_input};
    // History, and a receipt beyond the horizon, are never paired with a send.
    if (input->source == nullptr && source != nullptr &&
        source->leg.send.sent_ns <= input->dispatch_ns) {
      input->SetSource(std::move(source));
    }
    output->input = std::move(input);
  } else if (source != nullptr) {
    // The message counts as having arrived when the work on it began.
    output->input = std::make_shared<ChainInput>();
    output->input->id.reader.process = process_;
    output->input->dispatch_ns =
        std::max(source->leg.send.sent_ns, work.begin_ns.value_or(0));
    output->input->Use();
    output->input->SetSource(std::move(source));
    link.input = {output->input->id, output->input->dispatch_ns, false};
  } else if (inputs_by_key_.MayHaveForgotten(cause)) {
    link.uncertainty = Uncertainty::kInputOutOfSight;
  }
  output->is_linked = true;
  sinks_.Publish(link);
}

void HopLinker::AddOutput(std::shared_ptr<ChainOutput> output,
                          const fact::Work* work, const Port& port) {
  const fact::Send send = output->leg.send;
  if (std::exchange(output_port_, &port) == nullptr) {
    first_sent_ns_ = send.sent_ns;
  } else if (send.seq <= last_seq_ && send.seq != 0) {
    ++seq_setbacks_;
  }
  last_seq_ = send.seq;
  DelayedEvent event = {DelayedEvent::kOutput, send.sent_ns, nullptr,
                        std::move(output)};
  event.is_among_tasks =
      absl::c_count_if(dataflow_.Running(process_), [](const TracedTask* task) {
        return !task->runs_on_threads;
      }) > 1;
  if (work != nullptr) {
    // Work that no task began and that rests on nothing is on a thread of the
    // user's own, which may not have been handed its causes.
    const bool is_hidden =
        work->omits_causes || (work->causes.empty() && !work->begin_ns &&
                               work->task.empty() && input_port_ != nullptr);
    const bool has_fewer =
        work->task == recorded_task_ && work->causes.size() < recorded_causes_;
    event.output->reason = is_hidden   ? fact::UntracedSend::kHiddenCauses
                           : has_fewer ? fact::UntracedSend::kFewerCauses
                                       : fact::UntracedSend::kOtherCauses;
  }
  delayed_.PushBack(std::move(event));
}

void HopLinker::AddSwap(const Event& event, const TracedTask& task) {
  if (task_ == nullptr || IsSendingTask(task)) {
    delayed_.PushBack(
        {event.step() == SchedPerf::SWAP_IN ? DelayedEvent::kRunBegin
                                            : DelayedEvent::kRunEnd,
         event.stamp_ns, nullptr, nullptr, &task, event.scheduling.state});
  }
}

void HopLinker::SetSource(ReceiptId receipt,
                          std::shared_ptr<ChainOutput> source,
                          bool is_close_call) {
  if (const InputPtr& input = inputs_.Find(receipt)) {
    input->SetSource(std::move(source));
    input->is_close_call = is_close_call;
  }
}

void HopLinker::Settle(int64_t now_ns, SettleMode mode, bool hop_is_recorded) {
  hop_is_recorded_ = hop_is_recorded;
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
  inputs_by_key_.ForgetBefore(now_ns - 2 * context_.horizon_ns);
  if (is_end ||
      is_older(std::min(context_.coverage.LifeOf(process_).span.end_ns, now_ns),
               1)) {
    LinkUndecided(unconsumed_.empty() ? Backlog::kAllHandled
                                      : Backlog::kCutShort);
  } else if (!unconsumed_.empty() &&
             is_older(unconsumed_.front()->arrived_ns, 2)) {
    LinkUndecided(Backlog::kNeverCleared);
  }
  if (is_end && output_port_ != nullptr) {
    // A guess at the task must not stand beside a name that was recorded.
    const bool is_guessed = task_ != nullptr && !hop_is_recorded;
    sinks_.Publish(fact::HopSender{
        hop_, process_, input_port_ != nullptr || recorded_causes_ > 0,
        is_guessed && task_is_driven_,
        is_guessed ? task_->name : recorded_task_});
  }
}

void HopLinker::ChooseSendingTask() {
  has_scheduler_events_ = dataflow_.HasSchedulerEvents(process_);
  task_ = dataflow_.SenderOf(*output_port_, input_port_);
  if (task_ != nullptr) {
    const TracedTask* fetcher = dataflow_.FetcherOf(*input_port_);
    task_is_driven_ = dataflow_.IsDrivenBy(*task_, *input_port_);
    task_fetches_ = fetcher != nullptr && IsSendingTask(*fetcher);
    may_use_other_channel_ =
        !task_is_driven_ &&
        ((task_->callbacks > 0 && !IsPoolTask(*task_)) ||
         dataflow_.LeadsToAnotherInput(*input_port_, *output_port_));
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
      return ReplayFetch(event);
    case DelayedEvent::kOutput:
      return ReplayOutput(event);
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

void HopLinker::ReplayFetch(const DelayedEvent& event) {
  fetches_since_output_ +=
      std::exchange(fetched_, event.input) != event.input ? 1 : 0;
  if (task_ != nullptr && event.consumer == task_->name) {
    own_fetch_ = event;
  }
}

void HopLinker::ReplayOutput(const DelayedEvent& event) {
  ChainOutput* const output = event.output.get();
  if (output->omits_input() && hop_is_recorded_) {
    // Where others name their inputs, this one is taken at its word.
    output->is_linked = true;
    return;
  }
  const auto run =
      std::find_if(open_runs_.rbegin(), open_runs_.rend(),
                   [](const Run& open) { return !open.is_asleep; });
  const bool in_run = run != open_runs_.rend();
  const bool by_fetch = fetched_ != nullptr && !has_several_callbacks_ &&
                        (!in_run || task_fetches_);
  const int64_t inputs =
      by_fetch ? fetches_since_output_ : dispatches_since_output_;
  dispatches_since_output_ = fetches_since_output_ = 0;
  Uncertainty uncertainty =
      in_run ? JudgeOutputInRun(event, &*run)
             : JudgeOutputWithoutRun(inputs, output->leg.send);
  if (seq_setbacks_ >= kSetbacksThatProveTwoWriters) {
    uncertainty = Uncertainty::kSeveralSenders;
  }
  if (fact::Journey::Maker& maker = output->leg.maker;
      in_run && !output->leg.work_begin_ns) {
    maker = {run->task->name, std::nullopt, run->begin_ns, task_is_driven_};
  }
  if (in_run && own_fetch_.input != nullptr &&
      own_fetch_.stamp_ns >= run->begin_ns) {
    if (!output->omits_input()) {
      output->leg.work_begin_ns = own_fetch_.stamp_ns;
    }
    Link(own_fetch_.input, LinkRule::kCallback, uncertainty, output);
  } else if (by_fetch) {
    Link(fetched_, LinkRule::kCallback, uncertainty, output);
  } else if (!in_run) {
    Link(newest_, LinkRule::kNewestBeforeSend, uncertainty, output);
  } else if (task_is_driven_) {
    ConsumeOldestInput(&*run);
    undecided_.push_back({event.output, run->inputs, uncertainty, callbacks_});
  } else {
    Link(run->inputs.newest, LinkRule::kNewestBeforeRun,
         may_use_other_channel_ ? Uncertainty::kOtherChannel : uncertainty,
         output);
  }
}

// Without scheduler events, only strict alternation from the first message on
// shows that each input was answered before the next one came.
fact::Link::Uncertainty HopLinker::JudgeOutputWithoutRun(
    int64_t inputs, const fact::Send& send) {
  const bool lacks_beginning =
      !std::exchange(has_replayed_output_, true) && send.seq > 1;
  if (newest_ == nullptr) {
    is_out_of_step_ |= lacks_beginning;
    return Uncertainty::kNone;
  }
  if (task_ != nullptr || IsSharedByTasks(output_port_->at_sends)) {
    return Uncertainty::kSeveralSenders;
  }
  if (has_scheduler_events_) {
    return Uncertainty::kOtherThread;
  }
  is_out_of_step_ |= inputs != 1 || lacks_beginning;
  return is_out_of_step_ ? Uncertainty::kOutOfStep : Uncertainty::kNone;
}

fact::Link::Uncertainty HopLinker::JudgeOutputInRun(const DelayedEvent& event,
                                                    Run* run) {
  const bool is_further_output = run->outputs++ > 0;
  run->was_among_tasks |= event.is_among_tasks;
  if (task_is_driven_) {
    // A callback may send twice, but then it does so each time, and the sends
    // do not end the runs of another task.
    const bool is_unusual =
        run->outputs > fewest_outputs_ ||
        absl::c_any_of(output_port_->at_sends.counts, [&](const auto& count) {
          return count.candidate != task_ &&
                 !count.candidate->runs_on_threads &&
                 count.near_end * 3 > output_port_->at_sends.samples;
        });
    return is_further_output && run->was_among_tasks && is_unusual
               ? Uncertainty::kSeveralSenders
               : Uncertainty::kNone;
  }
  // Any of the overlapping jobs may have sent it. And a task of the pool takes
  // one job after another without swapping out.
  const bool jobs_differ = absl::c_any_of(open_runs_, [&](const Run& other) {
    return !other.is_asleep && other.inputs.newest != run->inputs.newest;
  });
  const bool may_be_next_job = is_further_output && IsPoolTask(*run->task) &&
                               run->inputs.newest != newest_;
  if (may_be_next_job) {
    run->inputs.newest = newest_;
  }
  if (jobs_differ || may_be_next_job) {
    run->uncertainty = Uncertainty::kUnclearJob;
  }
  return run->uncertainty;
}

void HopLinker::ReplayRunBegin(const DelayedEvent& event) {
  if (!IsSendingTask(*event.task)) {
    return;
  }
  for (Run& run : open_runs_) {
    if (run.task == event.task && std::exchange(run.is_asleep, false)) {
      // Unless it is a callback, it may have taken a newer input on waking.
      if (!task_is_driven_ && run.inputs.newest != newest_) {
        run.inputs.newest = newest_;
        run.uncertainty = Uncertainty::kUnclearJob;
      }
      return;
    }
  }
  // A run whose SWAP_OUT is missing is forgotten.
  const auto stale = absl::c_find_if(open_runs_, [&](const Run& run) {
    return open_runs_.size() == kMaxOpenRuns ||
           (run.task == event.task && !run.task->runs_on_threads);
  });
  if (stale != open_runs_.end()) {
    open_runs_.erase(stale);
  }
  open_runs_.push_back({event.task, event.stamp_ns, {newest_, nullptr}});
  if (IsPoolTask(*event.task) && fell_behind_ns_ != kNoStamp &&
      event.stamp_ns - fell_behind_ns_ < kBackToBackNs) {
    open_runs_.back().uncertainty = Uncertainty::kUnclearJob;
  }
}

void HopLinker::ReplayRunEnd(const DelayedEvent& event) {
  const auto run =
      std::find_if(open_runs_.rbegin(), open_runs_.rend(),
                   [&](const Run& open) { return open.task == event.task; });
  if (run == open_runs_.rend()) {
    return;
  }
  const bool sleeps =
      event.state == TaskState::SLEEP || event.state == TaskState::IO_WAIT;
  if (sleeps && (task_is_driven_ || run->outputs == 0)) {
    run->is_asleep = true;
    return;
  }
  if (run->outputs > 0) {
    fewest_outputs_ = std::min(fewest_outputs_, run->outputs);
    fell_behind_ns_ = run->inputs.newest != newest_ ? event.stamp_ns : kNoStamp;
  }
  if (event.state == TaskState::READY) {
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
  if (std::exchange(run->is_callback, true)) {
    return;
  }
  ++callbacks_;
  if (unconsumed_.empty()) {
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
  for (auto& [output, inputs, uncertainty, callback] : undecided_) {
    const bool differ =
        inputs.oldest != nullptr && inputs.oldest != inputs.newest;
    if (in_order && inputs.oldest != nullptr) {
      outputs_from_queue_ += differ ? 1 : 0;
      Link(inputs.oldest, LinkRule::kOldestUnconsumed, uncertainty,
           output.get());
      continue;
    }
    // However deep the queue, the callback that emptied it had the newest.
    const bool emptied_queue =
        backlog == Backlog::kSomeSkipped && callback == callbacks_;
    if (uncertainty == Uncertainty::kNone && !emptied_queue &&
        (differ || queue_is_unknown_)) {
      uncertainty = Uncertainty::kBacklog;
    }
    Link(inputs.newest, LinkRule::kNewestBeforeRun, uncertainty, output.get());
  }
  undecided_.clear();
  while (backlog == Backlog::kNeverCleared && !unconsumed_.empty()) {
    unconsumed_.PopFront();
  }
}

void HopLinker::Link(const InputPtr& input, LinkRule rule,
                     Uncertainty uncertainty, ChainOutput* output) {
  output->is_linked = true;
  fact::Link link = {hop_, output->leg.send, std::nullopt, rule,
                     Uncertainty::kNone};
  if (input != nullptr) {
    const TimeSpan span = {input->dispatch_ns, link.output.sent_ns};
    link.uncertainty = Uncertainty::kInputOutOfSight;
    if (span.length_ns() <= context_.horizon_ns &&
        context_.coverage.IsSeen(process_, span)) {
      output->input = input;
      output->is_first_use_of_input = input->Use();
      link.input = {input->id, input->dispatch_ns,
                    output->is_first_use_of_input};
      link.uncertainty =
          output->omits_input() ? Uncertainty::kNotAmongCauses : uncertainty;
    }
  }
  sinks_.Publish(link);
}

}  // namespace apollo::cyber::perf
