#include "cyber/benchmarks/analyser/car_bench.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "google/protobuf/util/json_util.h"

#include "cyber/benchmarks/analyser/car.h"
#include "cyber/benchmarks/command.h"
#include "cyber/benchmarks/harness.h"
#include "cyber/testing/temporary_directory.h"
#include "cyber/tools/cyber_perf/analysis/report.pb.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

constexpr int64_t kSecondNs = 1'000'000'000;
constexpr int64_t kMiddleS = 1800;

using Arguments = std::vector<std::string>;

Arguments With(Arguments arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

void CheckFigures(const Arguments& command, const CarTruth& truth) {
  perf::Report report;
  Require(google::protobuf::util::JsonStringToMessage(
              RunCommand(With(command, {"--format=json"})).output, &report)
              .ok(),
          "the report is JSON");
  CarTruth seen = {report.events()};
  for (const perf::Channel& channel : report.channels()) {
    seen.sent += channel.sent();
    seen.received += channel.latency().count();
    seen.longest_latency_ns =
        std::max(seen.longest_latency_ns, channel.latency().max_ns());
  }
  for (const perf::Task& task : report.tasks()) {
    seen.runs += task.runs();
  }
  Require(seen.events == truth.events && seen.sent == truth.sent &&
              seen.received == truth.received && seen.runs == truth.runs &&
              seen.longest_latency_ns == truth.longest_latency_ns,
          "the report's counts and longest latency are the generator's");
}

}  // namespace

void MeasureCar(const std::string& ours, const std::string& release,
                int rounds) {
  const test_support::TemporaryDirectory text, compact;
  const DriveTruth truth =
      WriteCarTrace({2 * kMiddleS * kSecondNs, text.path(), compact.path(),
                     kMiddleS * kSecondNs, (kMiddleS + 2) * kSecondNs});
  sync();  // Write-back must not run during a measurement.

  const std::string middle = std::to_string(kMiddleS) + "s";
  const Arguments window = {"--from=" + middle,
                            "--to=" + std::to_string(kMiddleS + 2) + "s"};
  const Arguments of_text = {ours, "report", text.path()};
  const Arguments of_compact = {ours, "report", compact.path()};
  for (const Arguments& command : {of_text, of_compact}) {
    CheckFigures(command, truth.whole);
    CheckFigures(With(command, window), truth.window);
  }

  enum Row { kRelease, kText, kCompact, kTextWindow, kCompactWindow };
  const std::vector<std::pair<std::string, Arguments>> rows = {
      {"f6f3ded, on .data", {release, "report", text.path()}},
      {"report on .data", of_text},
      {"report on .trace", of_compact},
      {"two seconds of .data", With(of_text, window)},
      {"two seconds of .trace", With(of_compact, window)},
      {"explain --at on .trace",
       {ours, "explain", "--at=" + middle, compact.path()}}};
  std::vector<std::function<std::vector<double>()>> contenders;
  for (const auto& row : rows) {
    contenders.emplace_back([&row]() -> std::vector<double> {
      const CommandResult result = RunCommand(row.second);
      const auto lines =
          std::count(result.output.begin(), result.output.end(), '\n');
      return {result.seconds, result.cpu_seconds, result.peak_mib,
              static_cast<double>(lines)};
    });
  }
  const auto results = AlternateFigures(rounds, contenders);

  Table table(
      {Format(static_cast<double>(truth.whole.events) / 1e6) + " M events",
       "seconds", "CPU seconds", "peak MiB", "lines"});
  for (size_t i = 0; i < rows.size(); ++i) {
    table.AddRow({rows[i].first, Format(results[i][0]), Format(results[i][1]),
                  Format(results[i][2]), Format(Median(results[i][3]))});
  }
  PrintMarkdown(table);
  const auto times = [&](Row numerator, Row denominator) {
    return Ratio(results[numerator][0], results[denominator][0]);
  };
  PrintBar("f6f3ded's time / ours on .data", times(kRelease, kText),
           AtLeast(2));
  PrintBar("f6f3ded's time / ours on .trace", times(kRelease, kCompact),
           AtLeast(4));
  PrintBar("two seconds / the hour, of .data", times(kTextWindow, kText),
           AtMost(0.02));
  PrintBar("two seconds / the hour, of .trace", times(kCompactWindow, kCompact),
           AtMost(0.02));
  PrintBar("lines of the report", results[kCompact][3], AtMost(150));
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
