// Times `cyber_perf report` beside DuckDB and `wc -l`, on generated traces that
// are in the page cache, and checks its figures against DuckDB's.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "gflags/gflags.h"
#include "google/protobuf/util/json_util.h"

#include "cyber/benchmarks/analyser/car_bench.h"
#include "cyber/benchmarks/analyser/generated_trace.h"
#include "cyber/benchmarks/command.h"
#include "cyber/benchmarks/harness.h"
#include "cyber/testing/temporary_directory.h"
#include "cyber/tools/cyber_perf/analysis/report.pb.h"

DEFINE_string(cyber_perf, "cyber_perf", "The analyser.");
DEFINE_string(release, "cyber_perf", "The analyser of the release f6f3ded.");
DEFINE_string(duckdb, "duckdb", "DuckDB's command-line program.");
DEFINE_int64(lines, 20'000'000, "The length of the long traces.");
DEFINE_int32(rounds, 3, "How often each contender runs.");

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

enum Figure { kSeconds, kCpuSeconds, kPeakMib };

// Returns SQL that defines the views `writer` and `reader`. DuckDB is told what
// the analyser must find out: the layout, the stages, that seq never repeats,
// and which file holds which stages.
std::string Sources(const GeneratedTrace& trace) {
  const auto read = [](const std::string& path) {
    return "read_csv('" + path +
           "', delim='\t', quote='', escape='', header=false, skip=1, "
           "auto_detect=false, columns={kind: 'TINYINT', stage: 'TINYINT', "
           "channel: 'VARCHAR', seq: 'BIGINT', stamp: 'BIGINT', "
           "adder: 'VARCHAR'})";
  };
  return "SET preserve_insertion_order=false;"
         "CREATE VIEW writer AS FROM " +
         read(trace.paths()[0]) + "; CREATE VIEW reader AS FROM " +
         read(trace.paths()[1]) + R"(;
    CREATE MACRO figures(x) AS concat_ws(' ', count(x), min(x), max(x),
        array_to_string(quantile_disc(x, [0.5, 0.9, 0.99, 0.999]), ' '));)";
}

// This computes the report's distributions for each channel, in the order of
// Distributions().
constexpr char kEveryDistribution[] = R"(
    WITH sends AS (
      SELECT channel, seq, stamp,
             stamp - lag(stamp) OVER (PARTITION BY channel ORDER BY seq) AS period
      FROM writer),
    receipts AS (
      SELECT channel, seq, min(stamp) AS dispatched, max(stamp) AS notified
      FROM reader GROUP BY channel, seq)
    SELECT channel, figures(notified - stamp), figures(period),
           figures(dispatched - stamp), figures(notified - dispatched)
    FROM sends LEFT JOIN receipts USING (channel, seq) GROUP BY channel;)";

constexpr char kLatencyAlone[] = R"(
    SELECT channel, figures(reader.stamp - writer.stamp)
    FROM writer JOIN reader USING (channel, seq)
    WHERE reader.stage = 7 GROUP BY channel;)";

std::vector<const perf::Distribution*> Distributions(
    const perf::Channel& channel) {
  Require(channel.stages_size() == 2, channel.name() + " has both stages");
  return {&channel.latency(), &channel.period(), &channel.stages(0).latency(),
          &channel.stages(1).latency()};
}

std::vector<double> Figures(const CommandResult& result) {
  return {result.seconds, result.cpu_seconds, result.peak_mib};
}

// `directory` holds the trace, in either format.
std::vector<double> RunReport(const GeneratedTrace& trace,
                              const std::string& directory,
                              perf::Report* report) {
  const CommandResult result =
      RunCommand({FLAGS_cyber_perf, "report", "--format=json", directory});
  report->Clear();
  Require(
      google::protobuf::util::JsonStringToMessage(result.output, report).ok(),
      "the report is JSON");
  int64_t sent = 0;
  int64_t paired = 0;
  for (const perf::Channel& channel : report->channels()) {
    sent += channel.sent();
    paired += channel.latency().count();
  }
  Require(report->events() == trace.lines() && sent == trace.sent() &&
              paired == trace.received(),
          "the report's counts are the generator's");
  return Figures(result);
}

std::vector<double> RunReport(const GeneratedTrace& trace,
                              perf::Report* report) {
  return RunReport(trace, trace.directory(), report);
}

std::vector<double> RunConvert(const std::string& format,
                               const std::string& from, const std::string& to) {
  return Figures(RunCommand({FLAGS_cyber_perf, "convert", "--format=" + format,
                             "--out=" + to, from}));
}

std::vector<double> RunDuckDb(const GeneratedTrace& trace, const char* query,
                              std::string* rows) {
  const CommandResult result = RunCommand(
      {FLAGS_duckdb, "-init", "/dev/null", "-batch", "-list", "-noheader",
       "-separator", " ", "-c", Sources(trace) + query});
  *rows = result.output;
  return Figures(result);
}

std::vector<double> RunWc(const GeneratedTrace& trace) {
  return Figures(RunCommand({"wc", "-l", trace.paths()[0], trace.paths()[1]}));
}

struct Agreement {
  // This many counts, minima and maxima differ.
  int differences = 0;
  double worst_percent = 0;
};

// `rows` is DuckDB's output. For each channel it has the first `distributions`
// entries of Distributions().
void Compare(const perf::Report& report, const std::string& rows,
             size_t distributions, Agreement* agreement) {
  std::map<std::string, const perf::Channel*> unseen;
  for (const perf::Channel& channel : report.channels()) {
    unseen[channel.name()] = &channel;
  }
  std::istringstream words(rows);
  for (std::string name; words >> name; unseen.erase(name)) {
    Require(unseen.count(name) != 0, "the report has the channel " + name);
    for (size_t i = 0; i < distributions; ++i) {
      const perf::Distribution& ours = *Distributions(*unseen[name])[i];
      int64_t theirs = 0;
      for (const int64_t exact : {ours.count(), ours.min_ns(), ours.max_ns()}) {
        words >> theirs;
        agreement->differences += exact != theirs ? 1 : 0;
      }
      for (const int64_t percentile :
           {ours.p50_ns(), ours.p90_ns(), ours.p99_ns(), ours.p999_ns()}) {
        words >> theirs;
        agreement->worst_percent =
            std::max(agreement->worst_percent,
                     100.0 * std::abs(percentile - theirs) / theirs);
      }
      Require(!words.fail(), "DuckDB's row for " + name + " is whole");
    }
  }
  Require(unseen.empty(), "DuckDB has every channel");
}

void BesideDuckDb() {
  const GeneratedTrace trace({FLAGS_lines, 50, 2});
  perf::Report report;
  std::string every_distribution;
  std::string latency_alone;
  const auto results = AlternateFigures(
      FLAGS_rounds,
      {[&] { return RunReport(trace, &report); },
       [&] {
         return RunDuckDb(trace, kEveryDistribution, &every_distribution);
       },
       [&] { return RunDuckDb(trace, kLatencyAlone, &latency_alone); },
       [&] { return RunWc(trace); }});

  const char* const names[] = {"cyber_perf report",
                               "DuckDB, the same percentiles",
                               "DuckDB, those of latency alone", "wc -l"};
  Table table({Format(static_cast<double>(trace.lines()) / 1e6) + " M lines",
               "seconds", "CPU seconds", "peak MiB", "time / ours"});
  for (size_t i = 0; i < results.size(); ++i) {
    table.AddRow({names[i], Format(results[i][kSeconds]),
                  Format(results[i][kCpuSeconds]), Format(results[i][kPeakMib]),
                  Format(Ratio(results[i][kSeconds], results[0][kSeconds]))});
  }
  PrintMarkdown(table);

  Agreement agreement;
  Compare(report, every_distribution, 4, &agreement);
  Compare(report, latency_alone, 1, &agreement);
  PrintBar("DuckDB's time / ours",
           Ratio(results[1][kSeconds], results[0][kSeconds]), AtLeast(12));
  PrintBar("DuckDB's peak memory / ours",
           Ratio(results[1][kPeakMib], results[0][kPeakMib]), AtLeast(20));
  PrintBar("counts, minima and maxima that differ from DuckDB's",
           {static_cast<double>(agreement.differences)}, AtMost(0));
  PrintBar("furthest percentile from DuckDB's, in %", {agreement.worst_percent},
           AtMost(1));
}

double BytesOf(const perf::Report& report) {
  double bytes = 0;
  for (const perf::File& file : report.files()) {
    bytes += static_cast<double>(file.bytes());
  }
  return bytes;
}

void BothFormats() {
  using test_support::TemporaryDirectory;
  const GeneratedTrace text({FLAGS_lines, 50, 2});
  const TemporaryDirectory compact;
  RunConvert("compact", text.directory(), compact.path());
  perf::Report of_text;
  perf::Report of_compact;
  const auto results = AlternateFigures(
      FLAGS_rounds + 2,
      {[&] { return RunReport(text, &of_text); },
       [&] { return RunReport(text, compact.path(), &of_compact); },
       [&] {
         return RunConvert("compact", text.directory(),
                           TemporaryDirectory().path());
       },
       [&] {
         return RunConvert("data", compact.path(), TemporaryDirectory().path());
       }});

  const char* const names[] = {"report on .data", "report on .trace",
                               "convert to .trace", "convert to .data"};
  Table table({Format(static_cast<double>(text.lines()) / 1e6) + " M events",
               "seconds", "CPU seconds", "peak MiB", "CPU / the first's"});
  for (size_t i = 0; i < results.size(); ++i) {
    table.AddRow(
        {names[i], Format(results[i][kSeconds]),
         Format(results[i][kCpuSeconds]), Format(results[i][kPeakMib]),
         Format(Ratio(results[i][kCpuSeconds], results[0][kCpuSeconds]))});
  }
  PrintMarkdown(table);
  PrintBar("bytes of .data / bytes of .trace",
           {BytesOf(of_text) / BytesOf(of_compact)}, AtLeast(10));
}

// Each larger trace has ten times the lines of the usual one.
void Growth() {
  struct Larger {
    std::string name;
    TraceShape shape;
    double max_memory_ratio;
  };
  const Larger larger[] = {
      {"10x as long", {FLAGS_lines, 50, 2}, 1.2},
      {"10x the channels", {FLAGS_lines, 500, 2}, 10},
      {"10x the channels and files", {FLAGS_lines, 500, 20}, 10}};
  const GeneratedTrace usual({FLAGS_lines / 10, 50, 2});
  Table table({"trace", "seconds", "peak MiB", "the usual trace's seconds",
               "its peak MiB"});
  std::vector<std::vector<Samples>> ratios;
  for (const Larger& each : larger) {
    const GeneratedTrace trace(each.shape);
    perf::Report report;
    const auto results = AlternateFigures(
        FLAGS_rounds + 2, {[&] { return RunReport(trace, &report); },
                           [&] { return RunReport(usual, &report); }});
    table.AddRow({each.name, Format(results[0][kSeconds]),
                  Format(results[0][kPeakMib]), Format(results[1][kSeconds]),
                  Format(results[1][kPeakMib])});
    ratios.push_back({Ratio(results[0][kSeconds], results[1][kSeconds]),
                      Ratio(results[0][kPeakMib], results[1][kPeakMib])});
  }
  PrintMarkdown(table);
  for (size_t i = 0; i < ratios.size(); ++i) {
    PrintBar(larger[i].name + ": time / the usual", ratios[i][0], AtMost(11));
    PrintBar(larger[i].name + ": memory / the usual", ratios[i][1],
             AtMost(larger[i].max_memory_ratio));
  }
}

}  // namespace

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

int main(int argc, char** argv) {
  namespace benchmarks = apollo::cyber::benchmarks;
  return benchmarks::RunSections(
      argc, argv,
      {{"report",
        "A report on 50 channels, from a writer's and a reader's file",
        benchmarks::BesideDuckDb},
       {"formats", "The same report on the compact format, and conversion",
        benchmarks::BothFormats},
       {"growth", "The report at ten times the lines", benchmarks::Growth},
       {"car", "An hour of a car", [] {
          benchmarks::MeasureCar(FLAGS_cyber_perf, FLAGS_release, FLAGS_rounds);
        }}});
}
