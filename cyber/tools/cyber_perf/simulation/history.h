#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_HISTORY_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_HISTORY_H_

// A history is all that happened in one recording, including what no trace
// says, such as which input led to an output.

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/plan.h"
#include "cyber/tools/cyber_perf/simulation/random.h"

namespace apollo::cyber::perf::simulation {

// These are the numbers of docs/trace_format.md. They are repeated here so that
// the simulator shares no mistake with the code that it judges.
enum StageId {
  kTransmitBegin = 0,
  kDispatch = 6,
  kNotify = 7,
  kFetch = 8,
  kCallbackBegin = 9,
  kCallbackEnd = 10,
};
enum SchedulerId { kSwapIn = 1, kSwapOut = 2, kNotifyIn = 3, kCreate = 5 };

struct MessageId {
  std::string channel;
  uint64_t writer = 0;
  int seq = 0;
};

struct Receipt {
  enum Kind { kLive, kRetained, kDuplicate };

  int message = 0;
  int process = 0;
  Nanos dispatched = 0;
  Kind kind = kLive;
  // This is the time of its NOTIFY. A service has none, and repeats
  // `dispatched`.
  Nanos notified = dispatched;
};

struct Message {
  std::string channel;
  int process = 0;
  // This is the task that decided to send it.
  std::string task;
  Nanos sent = 0;
  // The trigger comes first, if there is one.
  std::vector<Receipt> causes;
  // This is when the callback or the timer's call that led to it began.
  Nanos work_begin = 0;
  // Whether its process's trace has the three fields above.
  bool shows_work = false;
  uint64_t writer = 0;
  int seq = 0;
};

// Only a system that records flows has these. One may end after its process has
// gone.
struct Callback {
  std::string reader;
  Receipt trigger;
  Span span;
  // The reader passed over these since its previous callback, or its creation.
  std::vector<Receipt> passed_over;
  bool is_first = false;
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
  // This is the time of its RT_CREATE, if it has one.
  Nanos created = kForever;
};

// One line of a .data file, with what only the compact format has.
struct Event {
  enum Kind { kScheduler = 0, kTransport = 1 };

  Nanos time = 0;
  Kind kind = kTransport;
  int id = 0;
  std::string name;
  // This is a message's seq, or a task's processor.
  int number = 0;
  int state = -1;
  uint64_t writer = 0;
  // This is the reader of a callback, or the task that began a send's work.
  std::string task = {};
  std::vector<MessageId> causes = {};
  Nanos work = 0;
};

// A `process` or a `message` above is an index into these lists.
struct History {
  Plan plan;
  std::vector<Message> messages = {};
  std::vector<Receipt> receipts = {};
  std::vector<Callback> callbacks = {};
  std::vector<Activity> activities = {};
  // For each process, these are the events of a perfect trace, in order.
  std::vector<std::vector<Event>> events = {};
};

History Play(const Plan& plan, Random random);

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_HISTORY_H_
