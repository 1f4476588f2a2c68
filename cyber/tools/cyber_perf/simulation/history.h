#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_HISTORY_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_HISTORY_H_

// A history is all that happened in one recording, including what no trace
// says, such as which input led to an output.

#include <optional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/plan.h"
#include "cyber/tools/cyber_perf/simulation/random.h"

namespace apollo::cyber::perf::simulation {

// A reader is notified, which is its last stage, this long after the dispatch.
constexpr Nanos kDispatchToNotify = 4 * kMicro;

struct Receipt {
  enum Kind { kLive, kRetained, kDuplicate };

  int message = 0;
  int process = 0;
  Nanos dispatched = 0;
  Kind kind = kLive;
};

struct Message {
  std::string channel;
  int process = 0;
  // This is the task that decided to send it.
  std::string task;
  Nanos sent = 0;
  std::optional<Receipt> cause;
  int seq = 0;
};

// A run may end, or even begin, after its process has gone.
struct Run {
  // These are the wake-ups since the task's previous run began.
  std::vector<Nanos> wake_ups;
  Span span;
  // It is false if the task stays ready, as a reader does after a callback.
  bool ends_activation = true;
};

// The runs of one task in one process.
struct Activity {
  std::string task;
  int process = 0;
  bool is_timer = false;
  std::vector<Run> runs = {};
};

// One line of a .data file.
struct Event {
  enum Kind { kScheduler = 0, kTransport = 1 };

  Nanos time = 0;
  Kind kind = kTransport;
  int id = 0;
  std::string name;
  // This is a message's seq, or a task's processor.
  int number = 0;
  int state = -1;
};

// A `process` or a `message` above is an index into these lists.
struct History {
  Plan plan;
  std::vector<Message> messages = {};
  std::vector<Receipt> receipts = {};
  std::vector<Activity> activities = {};
  // For each process, these are the events of a perfect trace, in order.
  std::vector<std::vector<Event>> events = {};
};

History Play(const Plan& plan, Random random);

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_HISTORY_H_
