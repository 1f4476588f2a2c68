#ifndef CYBER_BENCHMARKS_HARNESS_H_
#define CYBER_BENCHMARKS_HARNESS_H_

// What the benchmarks share: contenders run in alternation, so that a noisy
// moment hits them alike, and figures print as Markdown tables.
//
//   void Clocks() {
//     const auto results = Alternate(9, {TimeOurs, TimePeer});
//     Table table({"clock", "ns per call"});
//     table.Add({"ours", Format(results[0])});
//     table.Add({"peer", Format(results[1])});
//     table.Print();
//     PrintBar("ours / peer", Ratio(results[0], results[1]), AtMost(0.75));
//   }
//
//   int main(int argc, char** argv) {
//     return RunSections(argc, argv, {{"clocks", "Reading a clock", Clocks}});
//   }

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace apollo {
namespace cyber {
namespace benchmarks {

// One figure, as measured in each round.
using Samples = std::vector<double>;

// Nearest rank; `fraction` is in (0, 1]. `samples` must not be empty.
double Percentile(Samples samples, double fraction);
inline double Median(const Samples& samples) {
  return Percentile(samples, 0.5);
}

// Runs each contender `rounds` times, starting each round with a different one.
// Returns result[contender][round].
std::vector<Samples> Alternate(
    int rounds, const std::vector<std::function<double()>>& contenders);

// The same for contenders that each measure several figures, such as p50 and
// p99. Returns result[contender][figure][round].
std::vector<std::vector<Samples>> AlternateFigures(
    int rounds,
    const std::vector<std::function<std::vector<double>()>>& contenders);

// The ratio in each round, which cancels noise that lasted the whole round.
Samples Ratio(const Samples& numerator, const Samples& denominator);

// Three significant digits: "21.4", and "21.4 (20.9-23.0)" for a median with
// its lowest and highest round.
std::string Format(double value);
std::string Format(const Samples& samples);

class Table {
 public:
  explicit Table(std::vector<std::string> header);
  // `row` has one cell for each of the header's.
  void Add(std::vector<std::string> row);
  void Print() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

struct Bar {
  double limit;
  bool is_upper;
};
inline Bar AtMost(double limit) { return {limit, true}; }
inline Bar AtLeast(double limit) { return {limit, false}; }

// Prints a line that says whether the median of `figure` meets `bar`.
void PrintBar(const std::string& what, const Samples& figure, Bar bar);

// Ends the program unless `holds`; `what` says what should be true. For
// checking that a contender really did its work.
void Require(bool holds, const std::string& what);

int64_t MonotonicNanoseconds();

// Keeps the compiler from removing the computation of `value`.
template <typename T>
void Keep(const T& value) {
  asm volatile("" : : "r,m"(value) : "memory");
}

struct Section {
  std::string name;  // For --only.
  std::string title;
  std::function<void()> run;
};

// A benchmark's main(): parses the flags, then runs every section, or the one
// that --only names.
int RunSections(int argc, char** argv, const std::vector<Section>& sections);

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_HARNESS_H_
