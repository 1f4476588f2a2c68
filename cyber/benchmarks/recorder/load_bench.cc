// Measures how many events the recorder can sustain, and what that costs its
// process.

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/load.h"
#include "cyber/benchmarks/recorder/sections.h"
#include "cyber/testing/temporary_directory.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

double SecondsToWrite(double bytes) {
  const test_support::TemporaryDirectory directory;
  const std::string block(128 << 10, 'x');
  const int fd = creat((directory.path() + "/floor").c_str(), 0600);
  const Time began = Time::MonoTime();
  for (; bytes > 0; bytes -= block.size()) {
    Require(write(fd, block.data(), block.size()) > 0, "the disk has room");
  }
  close(fd);
  return (Time::MonoTime() - began).ToSecond();
}

}  // namespace

void Sustained() {
  Table table({"M events/s, for 5 s", "dropped", "IO thread, % of a core",
               "write(2) alone, M events/s"});
  std::vector<Samples> drops;
  for (const int64_t millions : {2, 5, 10}) {
    const Load load = {millions * 1'000'000, 5};
    double bytes = 0;
    const auto results = AlternateFigures(
        3, {[&] {
              const std::vector<double> figures = MeasureLoad(load);
              // This is the size that the file would have had without drops.
              bytes = figures[kBytes] / (1 - figures[kDropped] / load.events());
              return figures;
            },
            [&] {
              return std::vector<double>{load.events() / SecondsToWrite(bytes) /
                                         1e6};
            }});
    table.AddRow({std::to_string(millions), Format(results[0][kDropped]),
                  Format(results[0][kIoPercent]), Format(results[1][0])});
    drops.push_back({Percentile(results[0][kDropped], 1)});
  }
  PrintMarkdown(table);
  PrintBar("most dropped at 2 M events/s", drops[0], AtMost(0));
  PrintBar("most dropped at 5 M events/s", drops[1], AtMost(0));
}

void CarLoad() {
  const auto results = AlternateFigures(5, {[] {
                                          return MeasureLoad({50'000, 3, 10});
                                        }});
  PrintBar("% of a core, with 10 threads and 50 channels",
           results[0][kIoPercent], AtMost(1));
}

void RecorderGrowth() {
  const Load loads[] = {{1'000'000, 2, 10, 100},
                        {1'000'000, 2, 100, 100},
                        {1'000'000, 2, 10, 1000}};
  const auto results =
      AlternateFigures(3, {[&] { return MeasureLoad(loads[0]); },
                           [&] { return MeasureLoad(loads[1]); },
                           [&] { return MeasureLoad(loads[2]); }});
  Table table({"threads", "channels", "dropped of 2 M",
               "IO thread, ns per event", "peak MiB"});
  for (size_t i = 0; i < results.size(); ++i) {
    table.AddRow({std::to_string(loads[i].threads),
                  std::to_string(loads[i].channels),
                  Format(results[i][kDropped]), Format(results[i][kNsPerEvent]),
                  Format(results[i][kPeakMib])});
  }
  PrintMarkdown(table);
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
