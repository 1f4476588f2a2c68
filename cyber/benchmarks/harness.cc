#include "cyber/benchmarks/harness.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "gflags/gflags.h"

DEFINE_string(only, "", "Run only the section of this name.");

namespace apollo {
namespace cyber {
namespace benchmarks {

double Percentile(Samples samples, double fraction) {
  Require(!samples.empty(), "a figure has samples");
  const auto rank = static_cast<size_t>(std::ceil(fraction * samples.size()));
  const auto nth = samples.begin() + (std::max<size_t>(rank, 1) - 1);
  std::nth_element(samples.begin(), nth, samples.end());
  return *nth;
}

std::vector<Samples> Alternate(
    int rounds, const std::vector<std::function<double()>>& contenders) {
  std::vector<std::function<std::vector<double>()>> wrapped;
  for (const auto& contender : contenders) {
    wrapped.emplace_back([&] { return std::vector<double>{contender()}; });
  }
  std::vector<Samples> results;
  for (const auto& figures : AlternateFigures(rounds, wrapped)) {
    results.push_back(figures.front());
  }
  return results;
}

std::vector<std::vector<Samples>> AlternateFigures(
    int rounds,
    const std::vector<std::function<std::vector<double>()>>& contenders) {
  std::vector<std::vector<Samples>> results(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t turn = 0; turn < contenders.size(); ++turn) {
      const size_t contender = (round + turn) % contenders.size();
      const std::vector<double> figures = contenders[contender]();
      results[contender].resize(figures.size());
      for (size_t figure = 0; figure < figures.size(); ++figure) {
        results[contender][figure].push_back(figures[figure]);
      }
    }
  }
  return results;
}

Samples Ratio(const Samples& numerator, const Samples& denominator) {
  Require(numerator.size() == denominator.size(), "a ratio's rounds match");
  Samples ratios(numerator.size());
  std::transform(numerator.begin(), numerator.end(), denominator.begin(),
                 ratios.begin(), std::divides<>());
  return ratios;
}

std::string Format(double value) {
  char text[32];
  std::snprintf(text, sizeof(text), std::abs(value) < 100 ? "%.3g" : "%.0f",
                value);
  return text;
}

std::string Format(const Samples& samples) {
  const std::string median = Format(Median(samples));
  const auto [low, high] = std::minmax_element(samples.begin(), samples.end());
  return *low == *high
             ? median
             : median + " (" + Format(*low) + "-" + Format(*high) + ")";
}

void PrintMarkdown(const Table& table) {
  const auto& rows = table.rows();
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  const auto print_row = [&](std::vector<std::string> cells, char fill) {
    for (size_t column = 0; column < cells.size(); ++column) {
      cells[column].resize(widths[column], fill);
      std::printf("| %s ", cells[column].c_str());
    }
    std::printf("|\n");
  };
  print_row(rows.front(), ' ');
  print_row(std::vector<std::string>(widths.size()), '-');
  for (size_t row = 1; row < rows.size(); ++row) {
    print_row(rows[row], ' ');
  }
  std::printf("\n");
}

void PrintBar(const std::string& what, const Samples& figure, Bar bar) {
  const double median = Median(figure);
  const bool is_met = bar.is_upper ? median <= bar.limit : median >= bar.limit;
  std::printf("- %s: %s; the bar is at %s %s: %s\n", what.c_str(),
              Format(figure).c_str(), bar.is_upper ? "most" : "least",
              Format(bar.limit).c_str(), is_met ? "met" : "MISSED");
}

int RunSections(int argc, char** argv, const std::vector<Section>& sections) {
  gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::string names;
  bool has_run = false;
  for (const Section& section : sections) {
    names += " " + section.name;
    if (FLAGS_only.empty() || FLAGS_only == section.name) {
      std::printf("\n### %s\n\n", section.title.c_str());
      section.run();
      has_run = true;
    }
  }
  if (!has_run) {
    std::fprintf(stderr, "No section is named '%s'. There are:%s\n",
                 FLAGS_only.c_str(), names.c_str());
  }
  return has_run ? EXIT_SUCCESS : 2;
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
