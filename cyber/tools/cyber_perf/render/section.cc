#include "cyber/tools/cyber_perf/render/section.h"

#include "absl/strings/ascii.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/table.h"

namespace apollo::cyber::perf {

MaybeLink LinkToRun(const Worst& worst) {
  if (worst.path().empty()) {
    return std::nullopt;
  }
  return Cell::Link{worst.at_ns(), worst.value_ns(), std::nullopt,
                    std::nullopt};
}

MaybeLink LinkToCallback(const Worst& worst) {
  MaybeLink link = LinkToRun(worst);
  if (link) {
    link->seq = worst.seq();
  }
  return link;
}

MaybeLink LinkToMessage(const Worst& worst) {
  MaybeLink link = LinkToCallback(worst);
  if (link) {
    link->length_ns = worst.value_ns();
  }
  return link;
}

MaybeLink AfterWait(MaybeLink wait) {
  if (wait) {
    wait->at_ns += wait->value_ns;
  }
  return wait;
}

Cells Percentiles(const Distribution& values, MaybeLink to_max) {
  if (values.count() == 0) {
    return {"-", "-", "-"};
  }
  return {FormatDuration(values.p50_ns()), FormatDuration(values.p99_ns()),
          Cell(FormatDuration(values.max_ns()), to_max)};
}

std::string CountIfAny(int64_t count) {
  return count == 0 ? "" : FormatCount(count);
}

Section& Section::Add(Column::Kind kind, const std::string& name,
                      const Heading& heading) {
  columns.push_back(
      {kind, name, heading.value_or(absl::AsciiStrToUpper(name))});
  return *this;
}

Section& Section::Times(const std::string& name, const Heading& heading) {
  return Figure(name + " p50",
                heading.value_or(absl::AsciiStrToUpper(name) + " p50"))
      .Figure(name + " p99", "p99")
      .Figure(name + " max", "MAX");
}

void Section::Print(std::ostream& out) const {
  std::vector<std::string> texts;
  texts.reserve(columns.size());
  for (const Column& column : columns) {
    texts.push_back(column.heading +
                    (column.kind >= Column::kFigure ? ">" : ""));
  }
  Table table(texts);
  const Row* above = nullptr;
  for (const Row& row : rows) {
    texts.clear();
    for (size_t i = 0; i < row.cells.size(); ++i) {
      const bool is_repeated = columns[i].kind == Column::kName &&
                               above != nullptr &&
                               above->cells[i].text == row.cells[i].text;
      texts.push_back(is_repeated ? "" : row.cells[i].text);
    }
    table.AddRow(texts);
    above = &row;
  }
  table.PrintSection(title, out);
}

}  // namespace apollo::cyber::perf
