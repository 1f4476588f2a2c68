#include "cyber/tools/cyber_perf/simulation/plan.h"

#include <algorithm>
#include <iterator>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace apollo::cyber::perf::simulation {

namespace {

int AnyModule(const Plan& plan, Random& random) {
  return random.Between(0, plan.modules - 1);
}

// Longer recordings get longer periods, which keeps every trace small.
Nanos AnyPeriod(const Plan& plan, Random& random) {
  return std::min(plan.duration / random.Between(30, 70),
                  random.Near(360 * kMilli));
}

bool HasOutput(const Task& task) { return !task.output.empty(); }

Reader ReaderOf(const Task& writer, int program, Random& random) {
  Reader reader;
  reader.program = program;
  reader.input = writer.output;
  reader.name = absl::StrCat("node", random.Between(0, 1), "_", reader.input);
  reader.period = writer.period;
  // It keeps up even if its input gains two more writers.
  reader.work = writer.period * random.Between(1, 12) / 100;
  reader.latency = random.Between(100 * kMicro, 6 * kMilli);
  return reader;
}

// Returns null if `program` reads the chosen channel already.
Reader* AddReader(Plan& plan, int program, Random& random) {
  const Task* writer = random.OneOf(plan.readers, HasOutput);
  if (writer == nullptr || random.Chance(35)) {
    writer = random.OneOf(plan.timers, HasOutput);
  }
  if (absl::c_any_of(plan.readers, [&](const Reader& reader) {
        return reader.program == program && reader.input == writer->output;
      })) {
    return nullptr;
  }
  return &plan.readers.emplace_back(ReaderOf(*writer, program, random));
}

Reader& AddTool(Plan& plan, Nanos end, Random& random) {
  const int program = plan.processes.size();
  Process& tool = plan.processes.emplace_back();
  tool.program = program;
  tool.life = {random.Between(kSecond, end - 2 * kSecond), end};
  tool.is_tool = true;
  return *AddReader(plan, program, random);
}

// The functions below return whether the plan allowed for them.

bool AddSecondWriter(Plan& plan, Random& random) {
  Timer& second = plan.AddSource(AnyModule(plan, random), random);
  second.output = plan.timers.front().output;
  return true;
}

bool AddLockstep(Plan& plan, Random& random) {
  Timer& leader = *random.OneOf(plan.timers, HasOutput);
  if (plan.WritersOf(leader.output) > 1) {
    return false;
  }
  // The writers begin once all processes are up, so that their seqs agree.
  leader.name.clear();
  leader.work = 0;
  leader.first_due = kStagger + kMilli;
  Timer follower = leader;
  for (int left = random.Between(1, 2); left > 0; --left) {
    follower.program = AnyModule(plan, random);
    follower.first_due += random.Between(200 * kMicro, 5 * kMilli);
    plan.timers.push_back(follower);
  }
  return true;
}

bool ShareOutput(Plan& plan, Random& random) {
  const Reader* stage = random.OneOf(plan.readers, HasOutput);
  if (stage != nullptr) {
    plan.AddSecondStage(*stage, (stage->program + 1) % plan.modules, random);
  }
  return stage != nullptr;
}

bool BackUpQueue(Plan& plan, Random& random) {
  Reader* stage = random.OneOf(plan.readers, [&](const Reader& reader) {
    return HasOutput(reader) && plan.WritersOf(reader.input) == 1;
  });
  if (stage != nullptr) {
    stage->slow.begin =
        random.Between(2 * kSecond, plan.duration - 4 * kSecond);
    stage->slow.end = stage->slow.begin + 3 * stage->period;
    stage->extra_work = stage->period * random.Between(120, 200) / 100;
  }
  return stage != nullptr;
}

bool RepeatTaskName(Plan& plan, Random& random) {
  for (int program = 0; program < plan.modules; ++program) {
    plan.AddTimer(program, "heartbeat", random.Between(1, 30), random);
  }
  return true;
}

bool AddPassingTool(Plan& plan, Random& random) {
  AddTool(plan, random.Between(3 * kSecond, plan.duration - kSecond), random);
  return true;
}

bool AddLateReader(Plan& plan, Random& random) {
  AddTool(plan, plan.duration, random).history = random.Between(0, 3);
  return true;
}

bool AddMachine(Plan& plan, Random& random) {
  for (Process& process : plan.processes) {
    process.machine =
        process.program < 2 ? process.program : random.Between(0, 1);
  }
  plan.has_one_hostname = random.Chance(50);
  return true;
}

bool IsInModule(const Plan& plan, const Task& task) {
  return task.program < plan.modules;
}

bool LengthenPipeline(Plan& plan, Random& random) {
  for (int left = random.Between(1, 3); left > 0; --left) {
    if (Reader* reader = AddReader(plan, AnyModule(plan, random), random)) {
      reader->output = absl::StrCat("/later/", left);
    }
  }
  return true;
}

Reader& AnyReaderInModule(Plan& plan, Random& random) {
  return *random.OneOf(plan.readers, [&](const Reader& reader) {
    return IsInModule(plan, reader);
  });
}

// Returns a reader of the same input as `first`, which sends nothing.
Reader AnotherReader(const Reader& first, const std::string& node, int program,
                     Random& random) {
  Task writer;
  writer.output = first.input;
  writer.period = first.period;
  Reader reader = ReaderOf(writer, program, random);
  reader.name = absl::StrCat(node, "_", reader.input);
  return reader;
}

bool AddSecondReader(Plan& plan, Random& random) {
  const Reader& first = AnyReaderInModule(plan, random);
  Reader second = AnotherReader(first, "monitor", first.program, random);
  if (random.Chance(40)) {
    second.output = "/branch";
  } else if (random.Chance(60)) {
    second.created = random.Between(kSecond, plan.duration / 2);
  }
  plan.readers.push_back(second);
  return true;
}

// The second input may lie upstream of the first, which makes two ways.
bool AddSecondInput(Plan& plan, Random& random) {
  Reader* stage = random.OneOf(plan.readers, HasOutput);
  if (stage == nullptr) {
    return false;
  }
  const Reader* upstream = random.OneOf(plan.readers, [&](const Reader& other) {
    return &other < stage && other.input != stage->input;
  });
  Reader second;
  if (upstream != nullptr && random.Chance(70)) {
    second = AnotherReader(*upstream, "fusion", stage->program, random);
  } else {
    const Timer& source = plan.AddSource(AnyModule(plan, random), random);
    second = ReaderOf(source, stage->program, random);
  }
  stage->observed = second.input;
  plan.readers.insert(plan.readers.begin() + (stage - plan.readers.data()),
                      second);
  return true;
}

// Makes each call last longer than the time between two inputs.
void Overburden(Reader& reader, Random& random) {
  reader.work =
      std::min(reader.period * random.Between(130, 280) / 100, 500 * kMilli);
}

bool OverwriteQueue(Plan& plan, Random& random) {
  Reader& reader = random.OneOf(plan.readers);
  reader.queue_size = random.Chance(50) ? 1 : random.Between(2, 4);
  if (random.Chance(65)) {
    Overburden(reader, random);
  } else {
    reader.slow.begin = random.Between(0, plan.duration - 4 * kSecond);
    reader.slow.end = reader.slow.begin + 2 * kSecond;
    reader.extra_work = reader.period * random.Between(120, 200) / 100;
  }
  return true;
}

// As with the faults of this kind, only one stage hands its work over.
Reader* HandOver(Reader::Sender sender, Plan& plan, Random& random) {
  const bool is_first = absl::c_all_of(plan.readers, [](const Reader& reader) {
    return reader.sender == Reader::kCallback;
  });
  Reader* stage = random.OneOf(plan.readers, [&](const Reader& reader) {
    return is_first && HasOutput(reader) && reader.work < reader.period &&
           plan.WritersOf(reader.input) == 1;
  });
  if (stage != nullptr) {
    stage->sender = sender;
    stage->work = stage->period * random.Between(40, 85) / 100;
  }
  return stage;
}

bool AddJobs(Plan& plan, Random& random) {
  Reader* stage = HandOver(Reader::kAsyncJob, plan, random);
  if (stage != nullptr) {
    Overburden(*stage, random);
  }
  return stage != nullptr;
}

bool AddWorker(Plan& plan, Random& random) {
  return HandOver(Reader::kWorkerThread, plan, random) != nullptr;
}

bool AddWorkerWithoutCauses(Plan& plan, Random& random) {
  Reader* stage = HandOver(Reader::kWorkerThread, plan, random);
  if (stage != nullptr) {
    stage->passes_causes = false;
  }
  return stage != nullptr;
}

bool AddTimerStage(Plan& plan, Random& random) {
  const Reader& reader = AnyReaderInModule(plan, random);
  plan.AddTimer(reader.program, "control", random.Between(1, 30), random);
  Timer& control = plan.timers.back();
  control.observed = reader.input;
  control.output = "/control";
  plan.readers.push_back(ReaderOf(control, AnyModule(plan, random), random));
  return true;
}

bool AddService(Plan& plan, Random& random) {
  Timer& first = plan.AddSource(AnyModule(plan, random), random);
  first.output = absl::StrCat("/lookup", kRequests);
  Reader server = ReaderOf(first, AnyModule(plan, random), random);
  server.output = absl::StrCat("/lookup", kResponses);
  plan.readers.push_back(server);
  const auto add_client = [&](int program) {
    plan.readers.emplace_back(ReaderOf(server, program, random)).name.clear();
  };
  add_client(first.program);
  if (random.Chance(40)) {
    const int program = (first.program + 1) % plan.modules;
    plan.AddSource(program, random).output = server.input;
    add_client(program);
  }
  return true;
}

struct Variety {
  const char* name;
  int percent;
  bool (*add)(Plan&, Random&);
};

constexpr Variety kVarieties[] = {
    {"several writers", 15, AddSecondWriter},
    {"writers in lockstep", 15, AddLockstep},
    {"two processes' stages on one channel", 15, ShareOutput},
    {"a queue that backs up", 15, BackUpQueue},
    {"one task name in several programs", 20, RepeatTaskName},
    {"a passing tool", 20, AddPassingTool},
    {"a late reader", 25, AddLateReader},
    {"two machines", 35, AddMachine},
    {"stock traces", 12,
     [](Plan& plan, Random&) { return plan.is_stock = !plan.records_flows; }},
    {"rotation", 25,
     [](Plan& plan, Random&) { return plan.rotates = !plan.is_stock; }},
    {"subfolders", 15,
     [](Plan& plan, Random&) { return plan.has_subfolders = true; }},
};

constexpr Variety kFlowVarieties[] = {
    {"a longer pipeline", 70, LengthenPipeline},
    {"several readers in a process", 40, AddSecondReader},
    {"a stage with two inputs", 40, AddSecondInput},
    {"a queue that overwrites", 45, OverwriteQueue},
    {"jobs that always overlap", 25, AddJobs},
    {"a worker with causes", 20, AddWorker},
    {"a worker without causes", 15, AddWorkerWithoutCauses},
    {"a stage on a timer", 40, AddTimerStage},
    {"a service", 25, AddService},
    {"created tasks", 60,
     [](Plan& plan, Random&) { return plan.shows_creation = true; }},
};

constexpr struct {
  const char* name;
  int compact_percent;
} kFormats[] = {{"compact", 100}, {"text", 0}, {"mixed formats", 50}};

}  // namespace

Timer& Plan::AddSource(int program, Random& random) {
  const std::string output = absl::StrCat("/sensor/", timers.size());
  AddTimer(program, absl::StrCat("driver", timers.size()),
           random.Between(1, 10), random);
  timers.back().output = output;
  return timers.back();
}

void Plan::AddTimer(int program, const std::string& name, int load_percent,
                    Random& random) {
  Timer& timer = timers.emplace_back();
  timer.program = program;
  timer.name = name;
  timer.period = AnyPeriod(*this, random);
  timer.work = timer.period * load_percent / 100;
  timer.first_due = random.Between(0, timer.period);
}

void Plan::AddSecondStage(const Reader& stage, int program, Random& random) {
  const Timer& source = AddSource(AnyModule(*this, random), random);
  Reader second = ReaderOf(source, program, random);
  second.output = stage.output;
  readers.insert(readers.begin(), second);
}

bool Plan::Sends(int program) const {
  const auto sends = [&](const Task& task) {
    return task.program == program && HasOutput(task);
  };
  return absl::c_any_of(timers, sends) || absl::c_any_of(readers, sends);
}

int Plan::WritersOf(const std::string& channel) const {
  const auto writes = [&](const Task& task) { return task.output == channel; };
  return absl::c_count_if(timers, writes) + absl::c_count_if(readers, writes);
}

bool Plan::RecordsCauses(const Task& task) const {
  return processes[task.program].is_compact && task.passes_causes;
}

bool Plan::RecordsAllCauses() const {
  const auto records = [&](const Task& task) { return RecordsCauses(task); };
  return absl::c_all_of(timers, records) && absl::c_all_of(readers, records);
}

bool Plan::HasUnclearSkips() const {
  return absl::c_any_of(readers, [&](const Reader& reader) {
    return reader.MaySkip() && WritersOf(reader.input) > 1 &&
           !processes[reader.program].is_compact;
  });
}

Plan SoundPlan(Tracing tracing, Random& random,
               std::vector<std::string>* traits) {
  Plan plan;
  plan.records_flows = tracing == Tracing::kFlows;
  plan.duration = random.Between(6 * kSecond, 30 * kSecond);
  plan.modules = random.Between(2, 4);
  for (int program = 0; program < plan.modules; ++program) {
    plan.processes.push_back({program,
                              {random.Between(0, kStagger),
                               plan.duration - random.Between(0, kStagger)}});
  }
  // Program 0 has the first source, and each other module reads something.
  plan.AddSource(0, random);
  if (random.Chance(40)) {
    plan.AddSource(AnyModule(plan, random), random);
  }
  const int readers = plan.modules - 1 + random.Between(0, 2);
  for (int i = 1; i <= readers; ++i) {
    const int program = i < plan.modules ? i : AnyModule(plan, random);
    if (Reader* reader = AddReader(plan, program, random);
        reader != nullptr && random.Chance(60)) {
      reader->output = absl::StrCat("/stage/", i);
    }
  }
  const auto vary = [&](const Variety& variety) {
    if (random.Chance(variety.percent) && variety.add(plan, random)) {
      traits->push_back(variety.name);
    }
  };
  absl::c_for_each(kVarieties, vary);
  if (plan.records_flows) {
    absl::c_for_each(kFlowVarieties, vary);
    const auto& format =
        random.Chance(45) ? kFormats[0] : random.OneOf(kFormats);
    traits->push_back(format.name);
    for (Process& process : plan.processes) {
      process.is_compact = random.Chance(format.compact_percent);
    }
  }
  return plan;
}

std::vector<std::string> VarietyNames(Tracing tracing) {
  if (tracing == Tracing::kStages) {
    return NamesIn(kVarieties);
  }
  std::vector<std::string> names = NamesIn(kFlowVarieties);
  absl::c_copy(NamesIn(kFormats), std::back_inserter(names));
  return names;
}

bool IsOfService(const std::string& channel) {
  return absl::EndsWith(channel, kRequests) ||
         absl::EndsWith(channel, kResponses);
}

}  // namespace apollo::cyber::perf::simulation
