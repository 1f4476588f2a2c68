#ifndef CYBER_BENCHMARKS_HARNESS_H_
#define CYBER_BENCHMARKS_HARNESS_H_

// The benchmarks share this harness. A contender is our code or a peer library
// doing the same work. Contenders run in alternation, so that noise affects
// them alike, and their figures are printed as Markdown tables.
//
//   void Clocks() {
//     const auto results = Alternate(9, {TimeOurs, TimePeer});
//     Table table({"clock", "ns per call"});
//     table.AddRow({"ours", Format(results[0])});
//     table.AddRow({"peer", Format(results[1])});
//     PrintMarkdown(table);
//     PrintBar("ours / peer", Ratio(results[0], results[1]), AtMost(0.75));
//   }
//
//   int main(int argc, char** argv) {
//     return RunSections(argc, argv, {{"clocks", "Reading a clock", Clocks}});
//   }

#include <functional>
#include <string>
#include <vector>

#include "cyber/benchmarks/harness_core.h"
#include "cyber/tools/cyber_perf/render/table.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

// Holds one figure's value from each round.
using Samples = std::vector<double>;

// Uses the nearest-rank method. `fraction` is in (0, 1], and `samples` must not
// be empty.
double Percentile(Samples samples, double fraction);
inline double Median(const Samples& samples) {
  return Percentile(samples, 0.5);
}

// Runs each contender `rounds` times, starting each round with a different one.
// Returns result[contender][round].
std::vector<Samples> Alternate(
    int rounds, const std::vector<std::function<double()>>& contenders);

// Does the same for contenders that each measure several figures, such as p50
// and p99. Returns result[contender][figure][round].
std::vector<std::vector<Samples>> AlternateFigures(
    int rounds,
    const std::vector<std::function<std::vector<double>()>>& contenders);

// Divides within each round, which cancels noise that lasted the whole round.
Samples Ratio(const Samples& numerator, const Samples& denominator);

// These print three significant digits, as in "21.4". Samples print as their
// median, lowest and highest value, as in "21.4 (20.9-23.0)".
std::string Format(double value);
std::string Format(const Samples& samples);

using perf::Table;

// Prints `table` on stdout as Markdown, followed by a blank line.
void PrintMarkdown(const Table& table);

// A bar is the limit that a figure is expected to stay within.
struct Bar {
  double limit;
  bool is_upper;
};
inline Bar AtMost(double limit) { return {limit, true}; }
inline Bar AtLeast(double limit) { return {limit, false}; }

// Prints a line that says whether the median of `figure` meets `bar`.
void PrintBar(const std::string& what, const Samples& figure, Bar bar);

struct Section {
  std::string name;  // The flag --only selects by this name.
  std::string title;
  std::function<void()> run;
};

// Implements a benchmark's main(). It parses the flags, and then runs every
// section or the one that --only names.
int RunSections(int argc, char** argv, const std::vector<Section>& sections);

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_HARNESS_H_
