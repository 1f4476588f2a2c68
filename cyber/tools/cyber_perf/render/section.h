#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_SECTION_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_SECTION_H_

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/render/badness.h"
#include "cyber/tools/cyber_perf/render/line_budget.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// kBrief leaves out rows and columns that seldom matter.
enum class Detail { kBrief, kFull };

// The text of a table's cell, and the message or the run that it tells of.
struct Cell {
  struct Link {
    int64_t at_ns;
    int64_t value_ns;
    std::optional<uint64_t> seq;
    // As in a Citation.
    std::optional<int64_t> length_ns;
  };

  // These convert implicitly, so that a row can be a list of strings.
  Cell(std::string content) : text(std::move(content)) {}  // NOLINT
  Cell(const char* content = "") : text(content) {}        // NOLINT
  Cell(std::string content, std::optional<Link> to)
      : text(std::move(content)), link(to) {}

  std::string text;
  std::optional<Link> link;
};

using Cells = std::vector<Cell>;

inline Cells operator+(Cells left, const Cells& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

// These return nothing for a Worst that is not set. A callback has a seq, but
// its way is longer than the figure.
using MaybeLink = std::optional<Cell::Link>;
MaybeLink LinkToMessage(const Worst& worst);
MaybeLink LinkToCallback(const Worst& worst);
MaybeLink LinkToRun(const Worst& worst);
// Takes a link to a wait, and returns one to the work that followed it.
MaybeLink AfterWait(MaybeLink wait);

// Returns p50, p99 and the maximum, which gets the link.
Cells Percentiles(const Distribution& values, MaybeLink to_max = std::nullopt);

// Zero is a blank cell, so that a column of zeros is left out.
std::string CountIfAny(int64_t count);

// What a row has figures of.
struct About {
  enum Kind { kNothing, kChain, kChannel, kTask, kProcess, kChange };

  Kind kind = kNothing;
  // That of a chain is its channels, joined by commas.
  std::string name = {};
  // A process, or one in which the task ran.
  std::string path = {};
};

// A table of a report or a diff. The text and the page are both made from
// these, so they have the same figures. Neither shows a column in which every
// cell is blank.
//
//   Section section = Section("Tasks").Text("Task").Times("Wait");
//   section.AddRow(about, Cells{task.name()} + Percentiles(task.wait()));
struct Section {
  struct Column {
    enum Kind {
      kText,
      kName,  // The text leaves it out where it is that of the row above.
      kCase,  // Words on one case, which sort by the size of that.
      kFigure,
      kFault,  // A figure that should be 0.
    };

    Kind kind;
    // The title stands alone. The text's heading may lean on its neighbours.
    std::string title;
    std::string heading;
  };
  struct Row {
    About about;
    Cells cells;
    // Whether it adds to the row above, and must stay with that.
    bool is_detail;
    Badness badness = {};
    // Whether a short report has it only if it has all rows that are not minor.
    bool is_minor = false;
  };

  // `its_noun` says what a row is, and forms its plural with an s.
  explicit Section(std::string its_title, std::string its_noun = "row",
                   Importance its_importance = Importance::kMinor)
      : title(std::move(its_title)),
        noun(std::move(its_noun)),
        importance(its_importance) {}

  // These add columns. The heading is the title in capitals, unless it is
  // given.
  using Heading = std::optional<std::string>;
  Section& Add(Column::Kind kind, const std::string& name,
               const Heading& heading = {});
  Section& Text(const std::string& name, const Heading& heading = {}) {
    return Add(Column::kText, name, heading);
  }
  Section& Name(const std::string& name) { return Add(Column::kName, name); }
  Section& Case(const std::string& name, const Heading& heading = {}) {
    return Add(Column::kCase, name, heading);
  }
  Section& Figure(const std::string& name, const Heading& heading = {}) {
    return Add(Column::kFigure, name, heading);
  }
  Section& Fault(const std::string& name) { return Add(Column::kFault, name); }
  // This adds three for Percentiles(). `heading` is that of the first.
  Section& Times(const std::string& name, const Heading& heading = {});

  // Cells missing at the end of a row are blank.
  void AddRow(About about, Cells cells, Badness badness = {}) {
    rows.push_back({std::move(about), std::move(cells), false, badness});
  }
  void AddDetail(Cells cells, Badness badness = {}) {
    rows.push_back({rows.back().about, std::move(cells), true, badness,
                    /*is_minor=*/!badness.is_fault()});
  }

  // Prints a blank line, the title and the table, unless it has no rows.
  void Print(std::ostream& out) const;

  std::string title;
  std::string noun;
  std::string detail_noun = "detail";
  Importance importance;
  std::vector<Column> columns;
  std::vector<Row> rows;
  // The number of rows that Detail::kBrief has left out, besides details.
  int64_t omitted = 0;
  // Whether the rows are steps that follow one another, and so cannot be
  // sorted.
  bool is_sequence = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_SECTION_H_
