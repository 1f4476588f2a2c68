// Measures a recording call beside those of the fastest tracers, both in
// batches and as a car makes it.

#include <array>
#include <chrono>
#include <ctime>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "cyber/base/macros.h"
#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/load.h"
#include "cyber/benchmarks/recorder/caller.h"
#include "cyber/benchmarks/recorder/sections.h"
#include "cyber/common/global_data.h"
#include "cyber/event/clock/cycle_counter.h"
#include "cyber/event/perf_event_cache.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

using event::recorder_internal::ReadCycleCounter;

enum Contender { kOurs, kQuill, kTracy, kClock, kCounter, kContenders };
const char* const kNames[] = {"PerfEventCache", "Quill", "Tracy",
                              "clock_gettime", "the cycle counter"};

constexpr int kRounds = 11;
constexpr int kTurnsPerRound = 50;
constexpr std::chrono::milliseconds kPause{1};

// Only reads a clock, which every tracer must do.
template <uint64_t (*ReadClock)()>
struct Yardstick : CallerOf<Yardstick<ReadClock>> {
  void Record(Channel /*channel*/, uint64_t /*seq*/) const {
    Keep(ReadClock());
  }
  bool HasRecorded(uint64_t /*calls*/) override { return true; }
};

uint64_t CallClockGettime() {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_nsec;
}

// Stands for a module's work between two messages. Its 16 MiB are more than a
// core's own caches hold, and more pages than its TLB does.
void EvictCaches() {
  static std::vector<char> data(16 << 20);
  for (size_t i = 0; i < data.size(); i += CACHELINE_SIZE) {
    ++data[i];
  }
  Keep(data.data());
}

class Comparison {
 public:
  Comparison() {
    for (size_t i = 0; i < names_.size(); ++i) {
      names_[i] = "/sensor/" + std::to_string(i);
      channels_.push_back(
          {common::GlobalData::RegisterChannel(names_[i]), names_[i].c_str()});
    }
  }

  // The contenders take turns, with a pause before each, and each turn has the
  // next channel. Returns result[contender][round], a median of turns.
  std::vector<Samples> Run(
      int calls_per_turn, const std::function<double(Caller*, Channel)>& time) {
    std::vector<std::function<double()>> turns;
    for (const auto& caller : callers_) {
      turns.emplace_back([&, turn = size_t{0}]() mutable {
        std::this_thread::sleep_for(kPause);
        return time(caller.get(), channels_[turn++ % channels_.size()]);
      });
    }
    // This round is not counted, since buffers grow and names are new in it.
    Alternate(kTurnsPerRound, turns);
    std::vector<Samples> results(kContenders);
    for (int round = 0; round < kRounds; ++round) {
      const std::vector<Samples> times = Alternate(kTurnsPerRound, turns);
      for (int i = 0; i < kContenders; ++i) {
        results[i].push_back(Median(times[i]));
      }
    }
    calls_ += (1 + kRounds) * kTurnsPerRound * calls_per_turn;
    for (int i = 0; i < kContenders; ++i) {
      Require(callers_[i]->HasRecorded(calls_),
              std::string(kNames[i]) + " has recorded every event");
    }
    return results;
  }

 private:
  std::array<std::string, 50> names_;
  std::vector<Channel> channels_;
  const std::unique_ptr<Caller> callers_[kContenders] = {
      NewOurCaller(), NewQuillCaller(), LoadTracyCaller(),
      std::make_unique<Yardstick<CallClockGettime>>(),
      std::make_unique<Yardstick<ReadCycleCounter>>()};
  uint64_t calls_ = 0;
};

void Compare() {
  Comparison comparison;
  const auto batches = comparison.Run(Caller::kBatch, &Caller::TimeBatch);
  const auto few =
      comparison.Run(Caller::kFew, [](Caller* caller, Channel channel) {
        EvictCaches();
        return caller->TimeFew(channel);
      });

  // The second column includes a quarter of one reading of the clock.
  Table table({"", "in batches of 1,000", "four at a time, with cold caches"});
  for (int i = 0; i < kContenders; ++i) {
    table.AddRow({kNames[i], Format(batches[i]), Format(few[i])});
  }
  PrintMarkdown(table);
  for (const Contender peer : {kQuill, kTracy}) {
    const std::string ratio = std::string("ours / ") + kNames[peer];
    PrintBar("in batches, " + ratio, Ratio(batches[kOurs], batches[peer]),
             AtMost(1));
    PrintBar("four at a time, " + ratio, Ratio(few[kOurs], few[peer]),
             AtMost(1));
  }
  PrintBar("in batches, either ours / clock_gettime",
           Ratio(batches[kOurs], batches[kClock]), AtMost(0.5));
  PrintBar("or ours / the cycle counter",
           Ratio(batches[kOurs], batches[kCounter]), AtMost(1.15));
}

}  // namespace

void Fastest() {
  // Tracy's threads cannot be stopped, and would disturb the later sections.
  MeasureInChild(1, [] {
    Compare();
    event::PerfEventCache::CleanUp();
    return std::vector<double>(1);
  });
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
