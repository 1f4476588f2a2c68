// Measures the calls of perf_flow.h, and the recorder in the compact format.

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "glog/logging.h"

#include "cyber/benchmarks/flow/lttng_events.h"
#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/load.h"
#include "cyber/benchmarks/lttng_session.h"
#include "cyber/event/perf_flow.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

using event::PerfEventCache;

constexpr int kRounds = 15;
constexpr int kBatch = 1000;
// Both buffers hold this many batches, so no figure includes dropping.
constexpr int kBatches = 40;

// Has the facts of RecordMessage(), as cheaply as LTTng can have them: FETCH
// and CALLBACK are one event, the end of the callback names only its reader,
// and the causes are handed over rather than tracked.
constexpr int kLttngEventsPerMessage = 4;
void RecordMessageWithLttng(const FlowIds& ids, uint64_t seq) {
  if (!lttng_ust_tracepoint_enabled(cyber_flow, send)) {
    return;
  }
  const uint64_t numbers[] = {
      ids.reader, ids.input, 1,          seq, ids.second_input,
      2,          3 * seq,   ids.output, 3,   seq};
  lttng_ust_tracepoint(cyber_flow, dispatch, numbers + 1);
  lttng_ust_tracepoint(cyber_flow, callback_begin, numbers);
  lttng_ust_tracepoint(cyber_flow, send, numbers);
  lttng_ust_tracepoint(cyber_flow, callback_end, numbers);
}

// Gives a message an id and reads it back, as a fork's probes do.
void CarryId(const std::shared_ptr<int>& message, uint64_t seq) {
  event::TraceUseOf(event::WithId(message, {1, 1, seq}));
}

template <typename Call>
double MedianOfBatches(Call call) {
  Samples batches(kBatches);
  for (double& batch : batches) {
    batch = NanosecondsPerCall(kBatch, [&](int seq) {
      call(seq);
      Keep(seq);  // Each call reads its on/off flag again, as in a program.
    });
  }
  return Median(batches);
}

void OneMessage() {
  const FlowIds ids(0);
  const auto message = std::make_shared<int>();
  PerfEventCache* const cache = PerfEventCache::Instance();
  const LttngSession lttng("cyber_flow:*", [] {
    return lttng_ust_tracepoint_enabled(cyber_flow, send);
  });
  const auto results = Alternate(
      kRounds,
      {[&] {
         const double ns =
             MedianOfBatches([&](int seq) { RecordMessage(ids, seq); });
         cache->Flush();
         return ns;
       },
       [&] {
         const double ns = MedianOfBatches(
             [&](int seq) { RecordMessageWithLttng(ids, seq); });
         lttng.Drain();
         return ns;
       },
       [&] {
         const event::WorkScope work(0);
         return MedianOfBatches([&](int seq) { CarryId(message, seq); });
       }});
  constexpr uint64_t kMessages = uint64_t{kRounds} * kBatches * kBatch;
  Require(
      CountCompactEvents(cache->PerfFile()) == kMessages * kEventsPerMessage,
      "our file has every event");
  Require(lttng.Count() == kMessages * kLttngEventsPerMessage,
          "LTTng's file has every event");

  Table table({"", "median of batches of 1,000"});
  table.AddRow({"perf_flow.h", Format(results[0])});
  table.AddRow({"LTTng-UST", Format(results[1])});
  table.AddRow({"WithId and TraceUseOf, besides", Format(results[2])});
  PrintMarkdown(table);
  PrintBar("LTTng-UST / ours", Ratio(results[1], results[0]), AtLeast(5));
}

void SwitchedOff() {
  const FlowIds ids(0);
  const auto message = std::make_shared<int>();
  PerfEventCache::Instance()->SetRecording(false);
  const auto results = Alternate(
      kRounds,
      {[&] {
         return MedianOfBatches([&](int seq) { RecordMessage(ids, seq); });
       },
       [&] { return MedianOfBatches([&](int seq) { CarryId(message, seq); }); },
       [] {
         return MedianOfBatches([](int) { Keep(MonotonicNanoseconds()); });
       }});
  PerfEventCache::Instance()->SetRecording(true);

  Table table({"", "median of batches of 1,000"});
  table.AddRow({"perf_flow.h", Format(results[0])});
  table.AddRow({"WithId and TraceUseOf, besides", Format(results[1])});
  table.AddRow({"clock_gettime", Format(results[2])});
  PrintMarkdown(table);
  PrintBar("ours / clock_gettime", Ratio(results[0], results[2]), AtMost(0.25));
}

void Sustained() {
  constexpr auto kStages = Load::Calls::kAddTransportEvent;
  constexpr auto kFlow = Load::Calls::kRecordMessage;
  // In the first, each message is alone in its millisecond. Its stamps are far
  // apart and its blocks small, which costs the most space.
  const Load loads[] = {{5'000, 5, 1, 10, kFlow, 1000},
                        {15'000'000, 5, 1, 50, kStages, 1000},
                        {15'000'000, 5, 1, 50, kFlow, 1000}};
  const auto results =
      AlternateFigures(5, {[&] { return MeasureLoad(loads[0]); },
                           [&] { return MeasureLoad(loads[1]); },
                           [&] { return MeasureLoad(loads[2]); }});
  Table table({"events/s, for 5 s", "calls", "dropped",
               "IO thread, % of a core", "bytes an event"});
  std::vector<Samples> sizes;
  for (size_t i = 0; i < results.size(); ++i) {
    Samples written;
    for (const double dropped : results[i][kDropped]) {
      written.push_back(loads[i].events() - dropped);
    }
    sizes.push_back(Ratio(results[i][kBytes], written));
    table.AddRow({std::to_string(loads[i].events_per_second),
                  loads[i].calls == kFlow ? "perf_flow.h" : "AddTransportEvent",
                  Format(results[i][kDropped]), Format(results[i][kIoPercent]),
                  Format(sizes.back())});
  }
  PrintMarkdown(table);
  PrintBar("bytes an event at 5,000 events/s", sizes[0], AtMost(6));
  PrintBar("most dropped at 15 M events/s, AddTransportEvent",
           {Percentile(results[1][kDropped], 1)}, AtMost(0));
  PrintBar("most dropped at 15 M events/s, perf_flow.h",
           {Percentile(results[2][kDropped], 1)}, AtMost(0));
}

}  // namespace

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

int main(int argc, char** argv) {
  namespace benchmarks = apollo::cyber::benchmarks;
  // This hides the warnings of a Rate that overruns while it paces a load.
  FLAGS_minloglevel = google::GLOG_ERROR;
  const apollo::cyber::test_support::TemporaryDirectory no_config;
  setenv("CYBER_PATH", no_config.path().c_str(), 1);
  setenv("CYBER_PERF", "full", 1);
  setenv("CYBER_PERF_DIR", no_config.path().c_str(), 1);
  const int status = benchmarks::RunSections(
      argc, argv,
      {{"message", "A dispatch, a callback and a send with two causes, ns",
        benchmarks::OneMessage},
       {"off", "The same, switched off, ns", benchmarks::SwitchedOff},
       {"sustained", "Sustained in the compact format",
        benchmarks::Sustained}});
  apollo::cyber::event::PerfEventCache::CleanUp();
  return status;
}
