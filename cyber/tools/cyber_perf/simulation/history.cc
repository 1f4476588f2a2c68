#include "cyber/tools/cyber_perf/simulation/history.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace apollo::cyber::perf::simulation {

namespace {

enum State { kNoState = -1, kReady = 0, kDataWait = 4 };
constexpr int kAnyProcessor = -1;
constexpr int kFirstThread = 1'000'000;

constexpr Nanos kDispatchToNotify = 4 * kMicro;
// A callback begins this long after its run does, and ends as much sooner.
constexpr Nanos kAroundCallback = 400;
constexpr Nanos kWakeUpTime = 50 * kMicro;
constexpr Nanos kSwitchTime = 5 * kMicro;
constexpr Nanos kYoungestHistory = 20 * kMilli;
constexpr int kPoolSize = 4;

// Plays one task in one process, and adds what it does to a history.
class Player {
 public:
  Player(const Task& task, int process, Random& random, History& history)
      : task_(task),
        process_(process),
        life_(history.plan.processes[process].life),
        random_(random),
        history_(history) {}

  void Play(const Timer& timer) {
    Activity activity = {timer.name, process_, /*is_timer=*/true};
    Nanos free = life_.begin;
    for (Nanos due = timer.first_due; due < life_.end; due += timer.period) {
      if (due < free) {
        continue;  // A timer skips the calls that it has missed.
      }
      const Span span = Work(Start(due));
      if (IsCalledOff(span)) {
        break;
      }
      activity.runs.push_back({{due}, span});
      Send(span, span.begin, Observe(span.begin));
      free = span.end;
    }
    Finish({activity});
  }

  void Play(const Reader& reader) {
    const std::vector<Receipt> inputs = InputsOf(reader);
    if (reader.name.empty()) {
      return;
    }
    std::vector<Activity> activities = {{reader.name, process_}};
    if (history_.plan.shows_creation) {
      activities.front().created = std::max(reader.created, life_.begin);
    }
    for (int i = 0; reader.sender == Reader::kAsyncJob && i < kPoolSize; ++i) {
      activities.push_back({absl::StrCat("/internal/task", i), process_});
    }
    const auto wake_up = [&](size_t input) {
      return inputs[input].dispatched + kDispatchToNotify / 2;
    };

    // The queue holds the inputs from `next` up to `arrived`.
    size_t next = 0;
    size_t arrived = 0;
    bool is_idle = true;
    for (Nanos now = 0;
         now < life_.end && (!is_idle || next < inputs.size());) {
      now = is_idle ? Start(std::max(now, wake_up(next))) : now + kSwitchTime;
      Run run = {{}, {now, now + random_.Near(kSwitchTime)}};
      for (; arrived < inputs.size() && wake_up(arrived) <= now; ++arrived) {
        run.wake_ups.push_back(wake_up(arrived));
      }
      is_idle = run.ends_activation = next == arrived;
      const size_t oldest = next;
      if (arrived - next > static_cast<size_t>(reader.queue_size)) {
        next = arrived - 1;  // On overflow, Cyber RT jumps to the newest.
      }
      if (!is_idle && reader.sender == Reader::kCallback) {
        run.span = Work(now);
      }
      if (IsCalledOff(run.span)) {
        run.span = {kForever, kForever};
      }
      if (!is_idle) {
        AddCallback(inputs, oldest, next, run.span);
        Handle(reader.sender, inputs[next++], run.span, activities);
      }
      now = run.span.end;
      activities.front().runs.push_back(std::move(run));
    }
    // Messages go on waking a task that will never run again.
    Run never = {{}, {kForever, kForever}};
    for (; arrived < inputs.size(); ++arrived) {
      never.wake_ups.push_back(wake_up(arrived));
    }
    activities.front().runs.push_back(never);
    Finish(activities);
  }

 private:
  Nanos Start(Nanos woken) {
    return (task_.starved.Contains(woken) ? task_.starved.end : woken) +
           random_.Near(kWakeUpTime);
  }

  Span Work(Nanos begin) {
    const Nanos extra = task_.slow.Contains(begin) ? task_.extra_work : 0;
    return {begin, begin + kSwitchTime + random_.Near(task_.work + extra)};
  }

  // A process that is about to exit begins no run that it could not finish.
  bool IsCalledOff(Span run) const {
    return history_.plan.processes[process_].ending == Ending::kExit &&
           run.end >= life_.end && life_.end - run.begin < kTellingAbsence;
  }

  void Send(Span work, Nanos began, std::vector<Receipt> causes) {
    const Nanos sent = work.end - kMicro;
    if (!task_.output.empty() && sent < life_.end &&
        !task_.muted.Contains(sent)) {
      outputs_.push_back(
          {task_.output, process_, task_.name, sent, std::move(causes), began,
           !task_.name.empty() && history_.plan.RecordsCauses(task_)});
    }
  }

  // Returns the newest message of the observed channel at `time`, if any.
  std::vector<Receipt> Observe(Nanos time) const {
    const auto later = absl::c_partition_point(
        observed_, [&](const Receipt& r) { return r.dispatched < time; });
    return {later == observed_.begin() ? later : later - 1, later};
  }

  // The reader takes input `taken` from a queue that began with `oldest`.
  void AddCallback(const std::vector<Receipt>& inputs, size_t oldest,
                   size_t taken, Span run) {
    const Span span = {run.begin + kAroundCallback, run.end - kAroundCallback};
    if (history_.plan.records_flows && span.begin < life_.end) {
      history_.callbacks.push_back(
          {task_.name,
           inputs[taken],
           span,
           {inputs.begin() + oldest, inputs.begin() + taken},
           /*is_first=*/oldest == 0});
    }
  }

  // The activities after the first are those of the pool.
  void Handle(Reader::Sender sender, const Receipt& input, Span callback,
              std::vector<Activity>& activities) {
    // Cyber RT picks the second input when the first arrives.
    std::vector<Receipt> causes = Observe(input.dispatched);
    causes.insert(causes.begin(), input);
    const Nanos began = callback.begin + kAroundCallback;
    if (sender == Reader::kCallback) {
      Send(callback, began, causes);
      return;
    }
    // A job goes to the first worker that is free, or else waits for one.
    const auto end =
        free_workers_.begin() + (sender == Reader::kAsyncJob ? kPoolSize : 1);
    const auto worker = std::min_element(free_workers_.begin(), end);
    const Nanos woken = std::max(callback.begin + kMicro, *worker + kMicro);
    const Span job = Work(woken + random_.Near(kWakeUpTime));
    if (woken >= life_.end || IsCalledOff(job)) {
      return;
    }
    *worker = job.end;
    Send(job, began, causes);
    if (sender == Reader::kAsyncJob) {
      activities[1 + (worker - free_workers_.begin())].runs.push_back(
          {{woken}, job});
    }
  }

  std::vector<int> MessagesOn(const std::string& channel) const {
    std::vector<int> found;
    for (size_t i = 0; i < history_.messages.size(); ++i) {
      if (history_.messages[i].channel == channel) {
        found.push_back(i);
      }
    }
    absl::c_stable_sort(found, [&](int a, int b) { return Sent(a) < Sent(b); });
    return found;
  }

  Nanos Sent(int message) const { return history_.messages[message].sent; }

  std::vector<Receipt> ReceiptsOn(const std::string& channel) const {
    std::vector<Receipt> found;
    absl::c_copy_if(history_.receipts, std::back_inserter(found),
                    [&](const Receipt& receipt) {
                      return receipt.process == process_ &&
                             history_.messages[receipt.message].channel ==
                                 channel;
                    });
    return found;
  }

  std::vector<Receipt> InputsOf(const Reader& reader) {
    const auto first =
        absl::c_find_if(history_.plan.readers, [&](const Reader& r) {
          return r.program == reader.program && r.input == reader.input;
        });
    if (&*first == &reader) {
      absl::c_copy(Deliver(reader), std::back_inserter(history_.receipts));
    }
    std::vector<Receipt> inputs = ReceiptsOn(reader.input);
    inputs.erase(inputs.begin(),
                 absl::c_partition_point(inputs, [&](const Receipt& input) {
                   return input.dispatched < reader.created;
                 }));
    return inputs;
  }

  // Messages arrive in the order of their sends, so a slow one holds up others.
  std::vector<Receipt> Deliver(const Reader& reader) {
    std::vector<Receipt> receipts;
    Nanos previous = life_.begin;
    const Nanos to_notify = IsOfService(reader.input) ? 0 : kDispatchToNotify;
    const auto arrive = [&](int message, Nanos at, Receipt::Kind kind) {
      previous = std::max(at, previous + 2 * kDispatchToNotify);
      if (previous + kDispatchToNotify < life_.end) {
        receipts.push_back(
            {message, process_, previous, kind, previous + to_notify});
      }
    };
    const std::vector<int> messages = MessagesOn(reader.input);
    const auto live = absl::c_find_if(
        messages, [&](int message) { return Sent(message) >= life_.begin; });
    const int retained = std::min<int>(reader.history, live - messages.begin());
    if (retained > 0 && Sent(live[-1]) <= life_.begin - kYoungestHistory) {
      for (auto message = live - retained; message != live; ++message) {
        arrive(*message, life_.begin + kWakeUpTime, Receipt::kRetained);
      }
    }
    const bool has_jitter = history_.plan.WritersOf(reader.input) == 1;
    const bool stays_deaf = reader.mishap.when.end == kForever;
    Nanos first_receipt = kForever;
    for (auto message = live; message != messages.end(); ++message) {
      const Nanos sent = Sent(*message);
      // No trace could reveal a mishap before the reader's first receipt.
      const Mishap mishap =
          sent > first_receipt && reader.mishap.when.Contains(sent)
              ? reader.mishap
              : Mishap();
      if (random_.Chance(mishap.lost_percent) &&
          (stays_deaf || sent < life_.end - kLastSecond)) {
        continue;
      }
      const Nanos latency =
          has_jitter ? random_.Near(reader.latency) : reader.latency;
      arrive(*message, sent + latency + mishap.delay, Receipt::kLive);
      first_receipt = std::min(first_receipt, previous);
      if (random_.Chance(mishap.repeated_percent) && !receipts.empty()) {
        const int count = receipts.size();
        const int repeated =
            receipts[random_.Between(std::max(0, count - 4), count - 1)]
                .message;
        arrive(repeated, previous + random_.Between(0, kMilli),
               Receipt::kDuplicate);
      }
    }
    return receipts;
  }

  void Finish(const std::vector<Activity>& activities) {
    if (!task_.name.empty()) {
      absl::c_copy(activities, std::back_inserter(history_.activities));
    }
    // Overlapping jobs may finish out of order.
    absl::c_stable_sort(outputs_, [](const Message& a, const Message& b) {
      return a.sent < b.sent;
    });
    // No two writers begin at the same place in the list.
    const uint64_t writer = history_.messages.size() + 1;
    int seq = 0;
    for (Message& output : outputs_) {
      output.writer = writer;
      output.seq = ++seq;
      // A response has the id of its request.
      if (absl::EndsWith(output.channel, kResponses)) {
        const Message& request =
            history_.messages[output.causes.front().message];
        output.writer = request.writer;
        output.seq = request.seq;
      }
      history_.messages.push_back(std::move(output));
    }
  }

  const Task& task_;
  const int process_;
  const Span life_;
  Random& random_;
  History& history_;
  const std::vector<Receipt> observed_ = ReceiptsOn(task_.observed);
  std::vector<Message> outputs_;
  // These are the times from which the workers are free.
  std::vector<Nanos> free_workers_ = std::vector<Nanos>(kPoolSize);
};

template <typename TimerOrReader>
void PlayInEachRun(const TimerOrReader& task, Random& random,
                   History& history) {
  for (size_t process = 0; process < history.plan.processes.size(); ++process) {
    if (history.plan.processes[process].program == task.program) {
      Player(task, process, random, history).Play(task);
    }
  }
}

std::vector<std::vector<Event>> EventsOf(const History& history) {
  std::vector<std::vector<Event>> events(history.plan.processes.size());
  const auto add_stage = [&](int process, Nanos time, StageId stage,
                             const Message& message) -> Event& {
    return events[process].emplace_back(Event{time, Event::kTransport, stage,
                                              message.channel, message.seq,
                                              kNoState, message.writer});
  };
  for (const Message& message : history.messages) {
    Event& send =
        add_stage(message.process, message.sent, kTransmitBegin, message);
    if (message.shows_work) {
      send.task = message.task;
      send.work = message.sent - message.work_begin;
      for (const Receipt& receipt : message.causes) {
        const Message& cause = history.messages[receipt.message];
        send.causes.push_back({cause.channel, cause.writer, cause.seq});
      }
    }
  }
  for (const Receipt& receipt : history.receipts) {
    const Message& message = history.messages[receipt.message];
    add_stage(receipt.process, receipt.dispatched, kDispatch, message);
    if (receipt.notified != receipt.dispatched) {
      add_stage(receipt.process, receipt.notified, kNotify, message);
    }
  }
  for (const Callback& callback : history.callbacks) {
    for (const StageId stage : {kFetch, kCallbackBegin, kCallbackEnd}) {
      add_stage(callback.trigger.process,
                stage == kCallbackEnd ? callback.span.end : callback.span.begin,
                stage, history.messages[callback.trigger.message])
          .task = callback.reader;
    }
  }
  int thread = kFirstThread;
  for (const Activity& activity : history.activities) {
    const int processor = activity.is_timer ? ++thread : kAnyProcessor;
    const auto add = [&](Nanos time, SchedulerId id, State state) {
      events[activity.process].push_back(
          {time, Event::kScheduler, id, activity.task, processor, state});
    };
    add(activity.created, kCreate, kNoState);
    for (const Run& run : activity.runs) {
      for (const Nanos wake_up : run.wake_ups) {
        add(wake_up, kNotifyIn, kNoState);
      }
      add(run.span.begin, kSwapIn, kReady);
      add(run.span.end, kSwapOut, run.ends_activation ? kDataWait : kReady);
    }
  }
  for (size_t process = 0; process < events.size(); ++process) {
    absl::c_stable_sort(events[process], [](const Event& a, const Event& b) {
      return a.time < b.time;
    });
    const Nanos end = history.plan.processes[process].life.end;
    while (!events[process].empty() && events[process].back().time >= end) {
      events[process].pop_back();
    }
  }
  return events;
}

}  // namespace

History Play(const Plan& plan, Random random) {
  History history = {plan};
  for (const Timer& timer : plan.timers) {
    if (timer.observed.empty()) {
      PlayInEachRun(timer, random, history);
    }
  }
  for (const Reader& reader : history.plan.readers) {
    // The output of a timer that observes has exactly one reader.
    for (const Timer& timer : plan.timers) {
      if (!timer.observed.empty() && timer.output == reader.input) {
        PlayInEachRun(timer, random, history);
      }
    }
    PlayInEachRun(reader, random, history);
  }
  history.events = EventsOf(history);
  return history;
}

}  // namespace apollo::cyber::perf::simulation
