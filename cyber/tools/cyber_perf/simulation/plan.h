#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_PLAN_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_PLAN_H_

// A plan says what a system consists of, and what will happen to it during one
// recording. Its times count from the start of that recording.

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/random.h"

namespace apollo::cyber::perf::simulation {

using Nanos = int64_t;
constexpr Nanos kMicro = 1'000;
constexpr Nanos kMilli = 1'000'000;
constexpr Nanos kSecond = 1'000'000'000;
// This outlasts any recording, yet leaves room for arithmetic.
constexpr Nanos kForever = 1'000'000 * kSecond;

// The processes of a sound system start, and stop, up to this far apart.
constexpr Nanos kStagger = 800 * kMilli;
// A message that is sent this near the end of its reader's life is never lost.
constexpr Nanos kLastSecond = kSecond;
// An absence at the end of a recording must last this long to mean anything.
constexpr Nanos kTellingAbsence = 2'500 * kMilli;

struct Span {
  bool Contains(Nanos time) const { return begin <= time && time < end; }

  Nanos begin = 0;
  Nanos end = 0;
};

// Cyber RT names the two channels of a service by adding these to its name.
constexpr char kRequests[] = "__SRV__REQUEST";
constexpr char kResponses[] = "__SRV__RESPONSE";

// With kFlows, a system also records what perf_flow.h does.
enum class Tracing { kStages, kFlows };

enum class Ending { kExit, kKilled, kKilledAndRecovered };

// One run of a program.
struct Process {
  int program = 0;
  Span life = {};
  Ending ending = Ending::kExit;
  int machine = 0;
  // A tool only listens, and lives for only a part of the recording.
  bool is_tool = false;
  // Only the compact format has writer ids and causes.
  bool is_compact = false;
};

// What timers and readers have in common: they run, and they may send.
struct Task {
  int program = 0;
  // It is empty for a plain thread, which leaves no scheduler events.
  std::string name;
  // It is empty if the task sends nothing.
  std::string output;
  // Its work also uses the newest message of this channel, if it names one.
  std::string observed;
  // It is false if a thread sends for it, and is not given the work's causes.
  bool passes_causes = true;
  // This is the time between its runs; for a reader, the mean time.
  Nanos period = 0;
  Nanos work = 0;
  // A run that begins while the task is `slow` takes `extra_work` longer.
  Span slow;
  Nanos extra_work = 0;
  // In this time the task gets no processor.
  Span starved;
  // In this time it runs, but sends nothing.
  Span muted;
};

struct Timer : Task {
  Nanos first_due = 0;
};

// What befalls the messages that are sent to a reader in a span of time.
struct Mishap {
  Span when = {};
  Nanos delay = 0;
  int lost_percent = 0;
  int repeated_percent = 0;
};

// A reader that has an output is called a stage. One without a name has no
// callback, like the client of a service. The readers of one channel in one
// process share their receipts, which follow the plan of the first.
struct Reader : Task {
  enum Sender { kCallback, kAsyncJob, kWorkerThread };
  static constexpr int kEndlessQueue = 1'000;

  bool MaySkip() const { return queue_size < kEndlessQueue; }

  std::string input;
  Nanos latency = 0;
  Mishap mishap;
  int queue_size = kEndlessQueue;
  // On joining, it gets up to this many retained messages.
  int history = 0;
  Sender sender = kCallback;
  // It is made at this time, or else when its process starts.
  Nanos created = 0;
};

struct Plan {
  // Adds a timer that sends on a new channel, and returns it.
  Timer& AddSource(int program, Random& random);
  // Adds a timer that sends nothing, and is busy for a share of its time.
  void AddTimer(int program, const std::string& name, int load_percent,
                Random& random);
  // Adds a stage with an input of its own that shares the output of `stage`.
  void AddSecondStage(const Reader& stage, int program, Random& random);
  bool Sends(int program) const;
  int WritersOf(const std::string& channel) const;
  bool RecordsCauses(const Task& task) const;
  bool RecordsAllCauses() const;
  // Whether a reader may skip messages that share their seqs, with no writer id
  // to show which of them it took.
  bool HasUnclearSkips() const;

  Nanos duration = 0;
  // Process i is the first run of program i. Restarts come after all of those.
  std::vector<Process> processes;
  // The programs below this number are not tools.
  int modules = 0;
  std::vector<Timer> timers;
  // A stage comes before the readers of its output, and after a reader that
  // brings what it observes. The same holds for the timers that observe.
  std::vector<Reader> readers;

  bool records_flows = false;
  // Whether each reader's task has an RT_CREATE.
  bool shows_creation = false;
  // Stock Cyber RT writes neither .meta files nor closing stamps.
  bool is_stock = false;
  bool rotates = false;
  bool has_subfolders = false;
  bool has_one_hostname = false;
};

// Returns a system in which nothing goes wrong. Adds what is notable about it,
// out of VarietyNames(), to `traits`.
Plan SoundPlan(Tracing tracing, Random& random,
               std::vector<std::string>* traits);
std::vector<std::string> VarietyNames(Tracing tracing);

bool IsOfService(const std::string& channel);

// Returns the names in a table of varieties, faults or spoils.
template <typename Table>
std::vector<std::string> NamesIn(const Table& table) {
  std::vector<std::string> names;
  for (const auto& row : table) {
    names.push_back(row.name);
  }
  return names;
}

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_PLAN_H_
