#include "cyber/tools/cyber_perf/export/csv_writer.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

namespace {

using Outcome = MessageRecord::Outcome;

constexpr size_t kMessageColumns = 4;
constexpr size_t kRunColumns = 4;

const char* OutcomeName(Outcome outcome) {
  switch (outcome) {
    case Outcome::kDelivered:
      return "delivered";
    case Outcome::kUnpaired:
      return "unpaired";
    case Outcome::kLost:
      return "lost";
    case Outcome::kMaybeLost:
      return "maybe_lost";
    case Outcome::kUnread:
      break;
  }
  return "unread";
}

// An apostrophe counts too, so that removing one gives every name back.
bool SpreadsheetWouldEvaluate(absl::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  return first != absl::string_view::npos &&
         absl::string_view("=+-@'").find(text[first]) !=
             absl::string_view::npos;
}

}  // namespace

void CsvWriter::Text(absl::string_view text) {
  // Spreadsheets in some locales split at semicolons.
  const bool quoted = text.find_first_of("\",; ") != absl::string_view::npos;
  row_ += quoted ? "\"" : "";
  row_ += SpreadsheetWouldEvaluate(text) ? "'" : "";
  for (const char c : text) {
    row_.append(c == '"' ? 2 : 1, c);
  }
  row_ += quoted ? "\"," : ",";
}

template <typename Integer>
void CsvWriter::Number(Integer value, bool known) {
  if (known) {
    char digits[24];
    row_.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
  }
  row_ += ',';
}

void CsvWriter::Blanks(size_t count) { row_.append(count, ','); }

void CsvWriter::EndRow() {
  row_.back() = '\n';
  out_ << row_;
  row_.clear();
}

const Process& CsvWriter::ProcessAt(int index) const {
  return index == kNoProcess ? Process::default_instance() : processes_[index];
}

void CsvWriter::OnBegin(const Report& outline) {
  processes_.assign(outline.processes().begin(), outline.processes().end());
  row_ =
      "kind,name,host,process,time_ns,"
      "seq,writer,outcome,latency_ns,"
      "run_ns,wait_ns,processor,state,";
  for (int stage = 0; stage < kStageCount; ++stage) {
    for (const unsigned char c : StageName(stage)) {
      row_ += static_cast<char>(std::tolower(c));
    }
    row_ += "_ns,";
  }
  EndRow();
}

void CsvWriter::OnMessage(const MessageRecord& message) {
  int first_stage = 0;
  while (first_stage + 1 < kStageCount && !message.Has(first_stage)) {
    ++first_stage;
  }
  Text("message");
  Text(message.channel);
  Text(ProcessAt(message.reader == kNoProcess ? message.writer : message.reader)
           .host());
  Text(ProcessAt(message.reader).label());
  Number(message.stamps_ns[first_stage], message.Has(first_stage));
  Number(message.seq);
  Text(ProcessAt(message.writer).label());
  Text(OutcomeName(message.outcome));
  Number(message.latency_ns, message.outcome == Outcome::kDelivered);
  Blanks(kRunColumns);
  for (int stage = 0; stage < kStageCount; ++stage) {
    Number(message.stamps_ns[stage], message.Has(stage));
  }
  EndRow();
}

void CsvWriter::OnRun(const RunRecord& run) {
  Text("run");
  Text(run.task);
  Text(ProcessAt(run.process).host());
  Text(ProcessAt(run.process).label());
  Number(run.begin_ns);
  Blanks(kMessageColumns);
  Number(run.end_ns - run.begin_ns);
  Number(run.wait_ns, run.has_wait);
  Number(run.processor);
  Number(run.state);
  Blanks(kStageCount);
  EndRow();
}

}  // namespace apollo::cyber::perf
