// Judges the latencies between two hosts with wrong clocks against the truth,
// and times the estimate of the clocks beside the report that it is a part of.

#include <algorithm>
#include <string>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/tools/cyber_perf/clocks/align_machines.h"
#include "cyber/tools/cyber_perf/report/analyze.h"
#include "cyber/tools/cyber_perf/testing/test_network.h"

namespace apollo::cyber::benchmarks {

namespace {

using perf::kMs;
using perf::kSecond;
using perf::kUs;

constexpr int kRounds = 3;
constexpr int kPairsOfProcesses = 4;

// Each pair of processes has a channel each way at 100 Hz. The first pair's
// take 200 us or more, and each further pair's 300 us longer.
perf::TestNetwork TwoHosts(int64_t length_ns) {
  perf::TestNetwork network;
  for (int pair = 0; pair < kPairsOfProcesses; ++pair) {
    const perf::TimeSpan life = {pair * 70 * kMs, length_ns};
    const int main = network.AddProcess({"main"}, life);
    const int orin =
        network.AddProcess({"orin", perf::Drifting(37 * kSecond, 50)}, life);
    const int64_t delay_ns = (200 + 300 * pair) * kUs;
    network.AddChannel({"/out" + std::to_string(pair), main, orin, delay_ns});
    network.AddChannel({"/back" + std::to_string(pair), orin, main, delay_ns});
  }
  return network;
}

template <typename Call>
double MillisecondsOf(Call call) {
  const int64_t start_ns = MonotonicNanoseconds();
  Require(call().ok(), "the traces are readable");
  return static_cast<double>(MonotonicNanoseconds() - start_ns) / kMs;
}

// Adds a row, and returns the worst error in microseconds.
double Measure(const std::string& title, const perf::TestNetwork& network,
               perf::TraceFormat format, Table* table) {
  const perf::TestDirectory directory;
  network.Write(directory, format);
  const auto outcome = network.Judge(directory);
  Require(outcome.ok() && outcome->paired == network.delivered(),
          "every message is paired");
  const auto estimate = [&] {
    perf::Catalog catalog =
        perf::Catalog::FromPaths({directory.path()}).value();
    return MillisecondsOf([&] { return perf::AlignMachines({}, &catalog); });
  };
  const auto report = [&] {
    return MillisecondsOf(
        [&] { return perf::Analyze({directory.path()}, {}); });
  };
  const std::vector<Samples> times = Alternate(kRounds, {estimate, report});
  const double error_us = static_cast<double>(outcome->worst_error_ns) / kUs;
  const int64_t uncertainty_ns =
      outcome->report.clock_pairs(0).uncertainty_ns();
  table->AddRow({title + ", " + perf::ExtensionOf(format),
                 std::to_string(outcome->paired), Format(error_us),
                 Format(static_cast<double>(uncertainty_ns) / kUs),
                 Format(times[0]), Format(times[1])});
  return error_us;
}

void WrongClocks() {
  Table table({"trace", "messages", "worst error, us", "stated uncertainty, us",
               "estimate, ms", "whole report, ms"});
  double worst_us = 0;
  for (const int seconds : {10, 3600}) {
    const perf::TestNetwork network = TwoHosts(seconds * kSecond);
    for (const auto format :
         {perf::TraceFormat::kText, perf::TraceFormat::kCompact}) {
      worst_us = std::max(worst_us, Measure(std::to_string(seconds) + " s",
                                            network, format, &table));
    }
  }
  PrintMarkdown(table);
  PrintBar("the worst error of any latency, in us", {worst_us}, AtMost(50));
}

}  // namespace

}  // namespace apollo::cyber::benchmarks

int main(int argc, char** argv) {
  namespace benchmarks = apollo::cyber::benchmarks;
  return benchmarks::RunSections(
      argc, argv,
      {{"clocks", "Two hosts 37 s apart and drifting by 50 ppm",
        benchmarks::WrongClocks}});
}
