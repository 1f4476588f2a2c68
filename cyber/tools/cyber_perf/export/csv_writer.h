#ifndef CYBER_TOOLS_CYBER_PERF_EXPORT_CSV_WRITER_H_
#define CYBER_TOOLS_CYBER_PERF_EXPORT_CSV_WRITER_H_

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/export/exporter.h"

namespace apollo::cyber::perf {

// Writes a header, then a row for each message and reader, each callback or
// skip, and each task run. docs/analyser.md lists the columns; new ones go at
// the end.
class CsvWriter : public Exporter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {}

  void WriteHeader(const Report& outline) override;
  void WriteMessage(const MessageRecord& message) override;
  void WriteCallback(const CallbackRecord& callback) override;
  void WriteRun(const RunRecord& run) override;

 private:
  // Each appends cells to the row, with a comma after each.
  void Text(absl::string_view text);
  void Number(const absl::AlphaNum& value);
  void Blanks(size_t count);
  // Adds the last columns of a row.
  void Usage(const std::optional<fact::Usage>& usage);
  void EndRow();

  const Process& ProcessAt(int index) const;

  std::ostream& out_;
  std::vector<Process> processes_;
  std::string row_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPORT_CSV_WRITER_H_
