// Measures who waits for the recorder to start: PrepareProcess(), or else the
// process's first event.

#include <filesystem>
#include <string>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/load.h"
#include "cyber/benchmarks/recorder/sections.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/timer/prepare_process.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

using event::PerfEventCache;

enum Step { kPreparation, kFirstEvent, kSteps };

// Returns microseconds, indexed by Step.
std::vector<double> TimeStart(bool prepares) {
  const uint64_t channel = common::GlobalData::RegisterChannel("/sensor/lidar");
  const int64_t began = MonotonicNanoseconds();
  if (prepares) {
    PrepareProcess();
  }
  const int64_t prepared = MonotonicNanoseconds();
  PerfEventCache::Instance()->AddTransportEvent(event::TransPerf::SEND, channel,
                                                1);
  const int64_t recorded = MonotonicNanoseconds();

  PerfEventCache::Instance()->Shutdown();
  const std::string trace = PerfEventCache::Instance()->PerfFile();
  Require(CountLines(trace) == 3, "the trace has the event and two stamps");
  std::filesystem::remove(trace);
  return {(prepared - began) / 1e3, (recorded - prepared) / 1e3};
}

}  // namespace

void ProcessStart() {
  const auto entry = [](bool prepares) {
    return [=] {
      return MeasureInChild(kSteps, [=] { return TimeStart(prepares); });
    };
  };
  const auto results = AlternateFigures(100, {entry(false), entry(true)});
  const Samples& unprepared = results[0][kFirstEvent];
  const Samples& prepared = results[1][kFirstEvent];

  Table table({"", "in 100 processes"});
  table.AddRow({"the first event alone", Format(unprepared)});
  table.AddRow({"PrepareProcess()", Format(results[1][kPreparation])});
  table.AddRow({"the first event after that", Format(prepared)});
  PrintMarkdown(table);
  PrintBar("the first event, prepared / alone", Ratio(prepared, unprepared),
           AtMost(0.1));
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
