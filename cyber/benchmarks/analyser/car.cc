#include "cyber/benchmarks/analyser/car.h"

#include <algorithm>
#include <cstdio>
#include <deque>
#include <iterator>
#include <queue>
#include <random>
#include <tuple>
#include <vector>

#include "cyber/benchmarks/analyser/car_files.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

using event::SchedPerf;
using event::TaskState;
using event::TransPerf;

constexpr int64_t kUs = 1000;
constexpr int64_t kMs = 1000 * kUs;
constexpr int64_t kStartNs = 1'800'000'000'000'000'000;
constexpr int64_t kBatchNs = 40 * kMs;
constexpr uint64_t kPartBytes = 32 << 20;

constexpr const char* kModules[] = {
    "lidar_front", "lidar_rear",    "camera_front", "camera_rear", "radar",
    "gnss",        "canbus",        "localization", "transform",   "fusion",
    "perception",  "traffic_light", "lane",         "tracking",    "prediction",
    "routing",     "planning",      "control",      "guardian",    "monitor",
    "dreamview",   "storytelling",  "relative_map", "audio",       "v2x"};
constexpr int kModuleCount = std::size(kModules);
constexpr const char* kTopics[] = {"points", "status",       "obstacles",
                                   "pose",   "debug/detail", "command"};

struct ChainShape {
  int count;
  int channels;
  int64_t period_ns;  // It is 0 for a channel that has one message.
  int64_t work_ns;
};
constexpr ChainShape kChains[] = {{1, 3, 10 * kMs, 300 * kUs},
                                  {7, 5, 100 * kMs, 6 * kMs},
                                  {105, 2, 1000 * kMs, 800 * kUs},
                                  {50, 1, 5000 * kMs, 200 * kUs},
                                  {2, 1, 0, 40 * kMs}};

// A name, with the padding that the encoders expect of an interned one.
class Name {
 public:
  explicit Name(const std::string& text)
      : padded_(text + std::string(event::kNameBlockBytes, '\0')),
        size_(text.size()) {}
  std::string text() const { return padded_.substr(0, size_); }
  event::EventName ref() const { return {{padded_.data(), size_}, true}; }

 private:
  std::string padded_;
  size_t size_;
};

struct Channel;

// A timer, or the reader of a channel.
struct Task {
  Name name;
  int module;
  int64_t work_ns;
  Channel* input = nullptr;
  Channel* output = nullptr;
  int64_t period_ns = 0;
  int64_t busy_until_ns = 0;
};

struct Channel {
  Name name;
  uint64_t writer_id;
  std::vector<Task*> readers = {};
  uint64_t last_seq = 0;
};

enum class Action { kTick, kStage, kSchedule, kSend, kEndCallback, kEndRun };

struct Happening {
  // Makes a priority queue give the earliest.
  bool operator<(const Happening& other) const {
    return std::tie(at_ns, order) > std::tie(other.at_ns, other.order);
  }

  int64_t at_ns;
  Action action;
  Task* task;
  int id = 0;  // A TransPerf or a SchedPerf.
  uint64_t seq = 0;
  int64_t since_ns = 0;
  TaskState state = TaskState::NOT_GIVEN;
  int64_t order = 0;
};

class Car {
 public:
  explicit Car(const Drive& drive) : drive_(drive) {
    for (int module = 0; module < kModuleCount; ++module) {
      files_.emplace_back(drive.text_directory, drive.compact_directory,
                          RunOf(module));
    }
    for (const ChainShape& shape : kChains) {
      for (int i = 0; i < shape.count; ++i) {
        AddChain(shape);
      }
    }
  }

  DriveTruth Run() {
    int64_t batch_end_ns = kBatchNs;
    for (; !due_.empty(); due_.pop()) {
      const Happening next = due_.top();
      for (; batch_end_ns < next.at_ns; batch_end_ns += kBatchNs) {
        for (ModuleFiles& files : files_) {
          files.WriteBatch(kStartNs + batch_end_ns, kPartBytes);
        }
      }
      Perform(next);
    }
    for (ModuleFiles& files : files_) {
      files.Close(kStartNs + batch_end_ns);
    }
    return truth_;
  }

 private:
  static event::RunInfo RunOf(int module) {
    event::RunInfo run = {};
    run.run_id = run.program = 1 + module;
    run.started_ns = kStartNs + module;
    run.pid = 4000 + 100 * module;
    std::snprintf(run.process_name, sizeof(run.process_name), "mainboard");
    std::snprintf(run.host, sizeof(run.host), "car");
    std::snprintf(run.command, sizeof(run.command), "mainboard -d %s.dag",
                  kModules[module]);
    return run;
  }

  void AddChain(const ChainShape& shape) {
    const auto first = static_cast<int>(channels_.size() % kModuleCount);
    Task* sender = &tasks_.emplace_back(
        Task{Name(kModules[first] + ("_timer" + std::to_string(tasks_.size()))),
             first, shape.work_ns});
    sender->period_ns = shape.period_ns;
    const auto phase_ns = static_cast<int64_t>(
        random_() % std::max<int64_t>(shape.period_ns, kMs));
    Plan({100 * kMs + phase_ns, Action::kTick, sender});
    for (int i = 0; i < shape.channels; ++i) {
      const size_t number = channels_.size();
      Channel& channel = channels_.emplace_back(
          Channel{Name("/apollo/" + std::string(kModules[sender->module]) +
                       "/" + kTopics[number % std::size(kTopics)] + "_" +
                       std::to_string(number)),
                  random_()});
      sender->output = &channel;
      if (number % 3 == 0) {
        AddReader((sender->module + 11) % kModuleCount, shape.work_ns / 10,
                  &channel);
      }
      sender = AddReader((sender->module + 1) % kModuleCount, shape.work_ns,
                         &channel);
    }
  }

  Task* AddReader(int module, int64_t work_ns, Channel* channel) {
    Task& reader = tasks_.emplace_back(
        Task{Name(kModules[module] + ("_" + channel->name.text())), module,
             work_ns, channel});
    channel->readers.push_back(&reader);
    Schedule(kMs, SchedPerf::RT_CREATE, &reader);
    return &reader;
  }

  int64_t Around(int64_t median_ns) {
    return 1 + static_cast<int64_t>(spread_(random_) *
                                    static_cast<double>(median_ns));
  }

  // Whatever a happening leads to comes later, so the top of the queue stays.
  void Plan(Happening happening) {
    happening.order = planned_++;
    due_.push(happening);
  }
  void Schedule(int64_t at_ns, SchedPerf step, Task* task,
                TaskState state = TaskState::NOT_GIVEN) {
    Plan({at_ns, Action::kSchedule, task, static_cast<int>(step), 0, 0, state});
  }
  void Stage(int64_t at_ns, TransPerf stage, Task* reader, uint64_t seq) {
    Plan({at_ns, Action::kStage, reader, static_cast<int>(stage), seq});
  }

  void Tick(int64_t due_ns, Task* timer) {
    const int64_t begin_ns =
        std::max(due_ns, timer->busy_until_ns) + Around(60 * kUs);
    const int64_t sent_ns = begin_ns + Around(timer->work_ns);
    timer->busy_until_ns = sent_ns + Around(10 * kUs);
    // A timer records its wake-up as it begins, with the time that it was due.
    Plan({begin_ns, Action::kSchedule, timer,
          static_cast<int>(SchedPerf::NOTIFY_IN), 0, due_ns});
    Schedule(begin_ns, SchedPerf::SWAP_IN, timer);
    Plan({sent_ns, Action::kSend, timer, 0, 0, begin_ns});
    Plan({timer->busy_until_ns, Action::kEndRun, timer, 0, 0, begin_ns});
    if (timer->period_ns > 0 && due_ns + timer->period_ns < drive_.length_ns) {
      Plan({due_ns + timer->period_ns, Action::kTick, timer});
    }
  }

  void Deliver(int64_t sent_ns, uint64_t seq, Task* reader) {
    const int64_t dispatch_ns = sent_ns + Around(90 * kUs);
    const int64_t woken_ns = dispatch_ns + Around(3 * kUs);
    const int64_t notified_ns = woken_ns + Around(2 * kUs);
    const int64_t run_ns =
        std::max(notified_ns, reader->busy_until_ns) + Around(40 * kUs);
    const int64_t begin_ns = run_ns + Around(2 * kUs);
    const int64_t done_ns = begin_ns + Around(reader->work_ns);
    const int64_t end_ns = done_ns + Around(8 * kUs);
    Stage(dispatch_ns, TransPerf::DISPATCH, reader, seq);
    Schedule(woken_ns, SchedPerf::NOTIFY_IN, reader);
    Stage(notified_ns, TransPerf::NOTIFY, reader, seq);
    Schedule(run_ns, SchedPerf::SWAP_IN, reader);
    Stage(begin_ns, TransPerf::CALLBACK, reader, seq);
    if (reader->output != nullptr) {
      Plan({done_ns, Action::kSend, reader, 0, seq, begin_ns});
    }
    Plan({end_ns, Action::kEndCallback, reader, 0, seq, begin_ns});
    Schedule(end_ns + kUs, SchedPerf::SWAP_OUT, reader, TaskState::READY);
    // A reader's task runs once more, to find that its queue is empty.
    Schedule(end_ns + 3 * kUs, SchedPerf::SWAP_IN, reader);
    reader->busy_until_ns = end_ns + 3 * kUs + Around(kUs);
    Schedule(reader->busy_until_ns, SchedPerf::SWAP_OUT, reader,
             TaskState::DATA_WAIT);
    Count(sent_ns, [&](CarTruth* truth) {
      ++truth->received;
      truth->longest_latency_ns =
          std::max(truth->longest_latency_ns, begin_ns - sent_ns);
    });
  }

  void Send(const Happening& now) {
    const Task& task = *now.task;
    const uint64_t seq = ++task.output->last_seq;
    const event::MessageFields cause = task.input != nullptr
                                           ? MessageOf(*task.input, now.seq)
                                           : event::MessageFields();
    const event::ThreadUsage usage = UsageOf(now);
    Record(now, event::SendFields{
                    MessageOf(*task.output, seq), StampOf(now.at_ns), &cause,
                    task.input != nullptr ? 1u : 0u, /*omits_causes=*/false,
                    task.name.ref(),
                    static_cast<uint64_t>(now.at_ns - now.since_ns), &usage});
    Count(now.at_ns, [](CarTruth* truth) { ++truth->sent; });
    for (Task* reader : task.output->readers) {
      if (random_() % 10'000 != 0) {
        Deliver(now.at_ns, seq, reader);
      }
    }
  }

  void Perform(const Happening& now) {
    const Task& task = *now.task;
    const uint64_t stamp_ns = StampOf(now.at_ns);
    const event::ThreadUsage usage = UsageOf(now);
    switch (now.action) {
      case Action::kTick:
        return Tick(now.at_ns, now.task);
      case Action::kSend:
        return Send(now);
      case Action::kStage:
        if (now.id == static_cast<int>(TransPerf::CALLBACK)) {
          return Record(now, event::CallbackFields{
                                 now.id, MessageOf(*task.input, now.seq),
                                 stamp_ns, task.name.ref()});
        }
        return Record(
            now, event::StageFields{now.id, MessageOf(*task.input, now.seq),
                                    stamp_ns});
      case Action::kEndCallback:
        return Record(
            now, event::CallbackFields{static_cast<int>(TransPerf::TRANS_END),
                                       MessageOf(*task.input, now.seq),
                                       stamp_ns, task.name.ref(), &usage});
      case Action::kEndRun:
        return Record(now,
                      event::RunEndFields{
                          StepOf(task, static_cast<int>(SchedPerf::SWAP_OUT),
                                 TaskState::DATA_WAIT, now.at_ns),
                          usage, static_cast<uint64_t>(task.period_ns)});
      case Action::kSchedule:
        if (now.id == static_cast<int>(SchedPerf::SWAP_IN)) {
          Count(now.at_ns, [](CarTruth* truth) { ++truth->runs; });
        }
        return Record(now, StepOf(task, now.id, now.state,
                                  now.since_ns > 0 ? now.since_ns : now.at_ns));
    }
  }

  static uint64_t StampOf(int64_t at_ns) { return kStartNs + at_ns; }
  static uint32_t ThreadOf(const Task& task) {
    return 4001 + 100 * task.module + task.name.ref().text.size % 4;
  }
  static event::MessageFields MessageOf(const Channel& channel, uint64_t seq) {
    return {channel.name.ref(), channel.writer_id, seq};
  }
  static event::SchedFields StepOf(const Task& task, int step, TaskState state,
                                   int64_t at_ns) {
    const int processor =
        task.input != nullptr
            ? -1
            : event::kFirstThreadProcessor + static_cast<int>(ThreadOf(task));
    return {static_cast<int>(event::EventType::SCHED_EVENT),
            step,
            task.name.ref(),
            processor,
            static_cast<int>(state),
            StampOf(at_ns)};
  }
  // What a stretch takes beyond twice the usual, it spent preempted.
  static event::ThreadUsage UsageOf(const Happening& end) {
    event::ThreadUsage usage = {};
    const int64_t length_ns = end.at_ns - end.since_ns;
    usage.cpu_ns = std::min(length_ns, 2 * end.task->work_ns);
    usage.preempted_ns = length_ns - usage.cpu_ns;
    usage.thread = ThreadOf(*end.task);
    usage.first_cpu = usage.last_cpu = static_cast<int16_t>(usage.thread % 8);
    return usage;
  }

  template <typename Fields>
  void Record(const Happening& now, const Fields& fields) {
    files_[now.task->module].Add(fields);
    const bool is_back_dated = now.action == Action::kSchedule && now.since_ns;
    Count(is_back_dated ? now.since_ns : now.at_ns,
          [](CarTruth* truth) { ++truth->events; });
  }

  template <typename Change>
  void Count(int64_t at_ns, Change change) {
    change(&truth_.whole);
    if (at_ns >= drive_.window_begin_ns && at_ns <= drive_.window_end_ns) {
      change(&truth_.window);
    }
  }

  const Drive& drive_;
  std::mt19937_64 random_{1};
  std::lognormal_distribution<double> spread_{0, 0.45};
  std::deque<ModuleFiles> files_;
  std::deque<Channel> channels_;
  std::deque<Task> tasks_;
  std::priority_queue<Happening> due_;
  int64_t planned_ = 0;
  DriveTruth truth_;
};

}  // namespace

DriveTruth WriteCarTrace(const Drive& drive) { return Car(drive).Run(); }

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
