#include "cyber/examples/pipeline/faults/faults.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <string_view>
#include <thread>
#include <utility>

#include "gflags/gflags.h"
#include "glog/logging.h"

#include "cyber/event/perf_span.h"
#include "cyber/time/duration.h"

DEFINE_string(fault, "map_loader",
              "What goes wrong once a second. --fault=help lists them.");
DEFINE_uint32(fault_ms, 30, "How long the fault lasts each time.");
DEFINE_string(truth, "", "A file for the program's own times of each stage.");

namespace apollo {
namespace cyber {
namespace examples {

namespace {

Duration Length() { return Duration::FromMilliseconds(FLAGS_fault_ms); }

Duration CpuTime() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return Duration::FromTimespec(used);
}

void Compute() {
  for (const Duration end = CpuTime() + Length(); CpuTime() < end;) {
  }
}

void LoadMap() {
  CYBER_PERF_SPAN("map_loader");
  Compute();
}

// Has `rival` run `job` on the caller's CPU, while the caller stays ready.
void LoseCpuTo(Worker* rival, void (*job)()) {
  // Anyone may lower a priority. On Linux this is the calling thread's alone.
  PLOG_IF(WARNING, setpriority(PRIO_PROCESS, 0, 10) != 0) << "setpriority";
  rival->PinTo(sched_getcpu());
  std::atomic<bool> is_done = false;
  rival->Post([&] {
    job();
    is_done = true;
  });
  // A stage is shorter than a time slice, so the kernel might let it finish
  // first. Yielding makes the fault the same on every kernel.
  while (!is_done) {
    std::this_thread::yield();
  }
}

void WaitForMutex(Worker* rival) {
  static std::mutex mutex;
  std::atomic<bool> is_held = false;
  rival->Post([&] {
    const std::lock_guard lock(mutex);
    is_held = true;
    Length().Sleep();
  });
  while (!is_held) {
    std::this_thread::yield();
  }
  const std::lock_guard lock(mutex);
}

// A stopped process cannot continue itself, so a shell does both.
void StopProcess(Worker* /*rival*/) {
  const std::string script = "kill -STOP $PPID; sleep " +
                             std::to_string(Length().ToSecond()) +
                             "; kill -CONT $PPID";
  LOG_IF(ERROR, std::system(script.c_str()) != 0) << "Failed: " << script;
}

void Sleep(Worker* /*rival*/) { Length().Sleep(); }

struct Fault {
  std::string_view name;
  std::string_view stage;
  std::string_view what;
  void (*strike)(Worker* rival);
  // It strikes `calls` calls in a row, once in `every` calls.
  uint64_t calls = 1;
  uint64_t every = 25;
};

constexpr Fault kFaults[] = {
    {"none", "", "Nothing goes wrong.", nullptr},
    {"map_loader", "perception", "A traced task takes perception's CPU.",
     [](Worker* rival) { LoseCpuTo(rival, LoadMap); }},
    {"hog", "perception", "An untraced thread takes perception's CPU.",
     [](Worker* rival) { LoseCpuTo(rival, Compute); }},
    {"compute", "perception", "Perception computes for longer.",
     [](Worker*) { Compute(); }},
    {"mutex", "planning", "Planning waits for another thread's mutex.",
     WaitForMutex},
    {"sleep", "control", "Control sleeps.", Sleep},
    {"backlog", "control", "Control is slow eight times, and its queue grows.",
     [](Worker*) { (Length() / 4).Sleep(); }, 8},
    {"processor", "telemetry", "Telemetry holds control's processor.", Sleep},
    {"service", "map", "The map service answers slowly.", Sleep},
    {"worker", "search", "Planning's worker thread is slow.", Sleep},
    {"overrun", "canbus", "The canbus timer outlasts its period.", Sleep, 1,
     100},
    {"stop", "perception", "The process is stopped.", StopProcess},
    {"kill", "planning", "The process is killed.",
     [](Worker*) { std::raise(SIGKILL); }},
};

// Returns null if there is no such fault.
const Fault* Find(std::string_view name) {
  const auto* const found =
      std::find_if(std::begin(kFaults), std::end(kFaults),
                   [&](const Fault& fault) { return fault.name == name; });
  return found == std::end(kFaults) ? nullptr : found;
}

bool IsKnownFault(const char* /*flag*/, const std::string& name) {
  if (Find(name) != nullptr) {
    return true;
  }
  std::cerr << "--fault takes one of these:\n";
  for (const Fault& fault : kFaults) {
    std::cerr << "  " << std::left << std::setw(12) << fault.name << fault.what
              << '\n';
  }
  return false;
}

DEFINE_validator(fault, IsKnownFault);

}  // namespace

Faults::Call::Call(Faults* faults, std::string stage)
    : truth_(faults->truth_),
      stage_(std::move(stage)),
      begin_(truth_.is_on() ? Clocks::Read() : Clocks{}),
      number_(faults->Count(stage_)),
      was_struck_(faults->StrikeIfDue(stage_, number_)) {}

Faults::Call::~Call() {
  if (truth_.is_on()) {
    truth_.Add(stage_, number_, was_struck_, begin_, Clocks::Read());
  }
}

Faults::Faults() : truth_(FLAGS_truth) {}

bool Faults::IsChosen() {
  return !gflags::GetCommandLineFlagInfoOrDie("fault").is_default;
}

uint64_t Faults::Count(const std::string& stage) {
  const std::lock_guard lock(calls_mutex_);
  return ++calls_[stage];
}

bool Faults::StrikeIfDue(const std::string& stage, uint64_t call) {
  const Fault& fault = *Find(FLAGS_fault);
  const bool is_due = stage == fault.stage && call >= fault.every &&
                      call % fault.every < fault.calls;
  if (is_due) {
    fault.strike(&rival_);
  }
  return is_due;
}

}  // namespace examples
}  // namespace cyber
}  // namespace apollo
