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

enum class Ending { kExit, kKilled, kKilledAndRecovered };

// One run of a program.
struct Process {
  int program = 0;
  Span life = {};
  Ending ending = Ending::kExit;
  int machine = 0;
  // A tool only listens, and lives for only a part of the recording.
  bool is_tool = false;
};

// What timers and readers have in common: they run, and they may send.
struct Task {
  int program = 0;
  // It is empty for a plain thread, which leaves no scheduler events.
  std::string name;
  // It is empty if the task sends nothing.
  std::string output;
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

// A reader that has an output is called a stage.
struct Reader : Task {
  enum Sender { kCallback, kAsyncJob, kWorkerThread };

  std::string input;
  Nanos latency = 0;
  Mishap mishap;
  int queue_size = 1'000;
  // On joining, it gets up to this many retained messages.
  int history = 0;
  Sender sender = kCallback;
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

  Nanos duration = 0;
  // Process i is the first run of program i. Restarts come after all of those.
  std::vector<Process> processes;
  // The programs below this number are not tools.
  int modules = 0;
  std::vector<Timer> timers;
  // A stage comes before the readers of its output.
  std::vector<Reader> readers;

  // Stock Cyber RT writes neither .meta files nor closing stamps.
  bool is_stock = false;
  bool rotates = false;
  bool has_subfolders = false;
  bool has_one_hostname = false;
};

// Returns a system in which nothing goes wrong. Adds what is notable about it,
// out of VarietyNames(), to `traits`.
Plan SoundPlan(Random& random, std::vector<std::string>* traits);
std::vector<std::string> VarietyNames();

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
