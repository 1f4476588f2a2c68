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
// skip, each task run, each cause of a send and each blind span. docs/export.md
// lists the columns; new ones go at the end.
class CsvWriter : public Exporter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {}

  void WriteHeader(const Report& outline) override;
  void WriteMessage(const MessageRecord& message) override;
  void WriteCallback(const CallbackRecord& callback) override;
  void WriteRun(const RunRecord& run) override;
  void WriteCause(const CauseRecord& cause) override;
  void WriteBlindSpans(const Report& report) override;

 private:
  // The cells that tell of one process, as they are written.
  struct ProcessCells {
    std::string host;
    std::string label;
    std::string machine;
    std::string recording;
    std::string module;
  };

  // The values of the last columns, from `writer_machine` on.
  struct Tail {
    int writer = kNoProcess;
    int64_t messages = 0;
    const CauseRecord::Input* input = nullptr;
    event::BlockedOn blocked_on = event::BlockedOn::UNKNOWN;
    std::optional<int64_t> blind_ns;
  };

  // Each appends cells to the row, with a comma after each. A Cell() is not
  // quoted.
  void Cell(const absl::AlphaNum& value);
  void Text(absl::string_view text);
  void Blanks(size_t count);
  void Usage(const std::optional<fact::Usage>& usage);

  // These add the columns up to `time_ns`, and those from `machine` on.
  void BeginRow(const char* kind, absl::string_view name, int process,
                int64_t time_ns);
  void EndRow(int process, const Tail& tail);
  void Flush();

  const ProcessCells& CellsOf(int process) const;

  std::ostream& out_;
  std::vector<ProcessCells> processes_;
  const ProcessCells no_process_ = {};
  std::string row_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPORT_CSV_WRITER_H_
