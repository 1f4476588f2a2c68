#include "cyber/tools/cyber_perf/export/csv_writer.h"

#include <map>

#include "absl/strings/ascii.h"

#include "cyber/tools/cyber_perf/export/recording_names.h"

namespace apollo::cyber::perf {

namespace {

using Outcome = MessageRecord::Outcome;

constexpr size_t kMessageColumns = 4;
constexpr size_t kRunColumns = 4;
constexpr size_t kCallbackColumns = 3;
constexpr size_t kUsageColumns = 6;

const char* OutcomeName(Outcome outcome) {
  switch (outcome) {
    case Outcome::kDelivered:
      return "delivered";
    case Outcome::kUnpaired:
      return "unpaired";
    case Outcome::kHistory:
      return "history";
    case Outcome::kDuplicate:
      return "duplicate";
    case Outcome::kLost:
      return "lost";
    case Outcome::kMaybeLost:
      return "maybe_lost";
    case Outcome::kUnread:
      break;
  }
  return "unread";
}

const char* OutcomeName(CallbackRecord::Outcome outcome) {
  switch (outcome) {
    case CallbackRecord::Outcome::kSkipped:
      return "skipped";
    case CallbackRecord::Outcome::kMaybeSkipped:
      return "maybe_skipped";
    case CallbackRecord::Outcome::kCalled:
      break;
  }
  return "called";
}

const char* NameOf(event::BlockedOn blocked_on) {
  switch (blocked_on) {
    case event::BlockedOn::LOCK:
      return "lock";
    case event::BlockedOn::SLEEP:
      return "sleep";
    case event::BlockedOn::IO:
      return "io";
    case event::BlockedOn::UNKNOWN:
      break;
  }
  return "";
}

// An apostrophe counts too, so that removing one gives every name back.
bool SpreadsheetWouldEvaluate(absl::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  return first != absl::string_view::npos &&
         absl::string_view("=+-@'").find(text[first]) !=
             absl::string_view::npos;
}

void AppendAsText(absl::string_view text, std::string* out) {
  // Spreadsheets in some locales split at semicolons.
  const bool quoted = text.find_first_of("\",; ") != absl::string_view::npos;
  *out += quoted ? "\"" : "";
  *out += SpreadsheetWouldEvaluate(text) ? "'" : "";
  for (const char c : text) {
    out->append(c == '"' ? 2 : 1, c);
  }
  *out += quoted ? "\"" : "";
}

std::string AsText(absl::string_view text) {
  std::string cell;
  AppendAsText(text, &cell);
  return cell;
}

}  // namespace

void CsvWriter::Cell(const absl::AlphaNum& value) {
  absl::StrAppend(&row_, value, ",");
}

void CsvWriter::Text(absl::string_view text) {
  AppendAsText(text, &row_);
  row_ += ',';
}

void CsvWriter::Blanks(size_t count) { row_.append(count, ','); }

void CsvWriter::Usage(const std::optional<fact::Usage>& usage) {
  if (!usage) {
    return Blanks(kUsageColumns);
  }
  Cell(usage->thread);
  usage->last_cpu >= 0 ? Cell(usage->last_cpu) : Blanks(1);
  Cell(usage->cpu_ns);
  for (const int64_t ns : {usage->preempted_ns, usage->blocked_ns}) {
    usage->is_undivided ? Blanks(1) : Cell(ns);
  }
  Cell(usage->major_faults);
}

void CsvWriter::BeginRow(const char* kind, absl::string_view name, int process,
                         int64_t time_ns) {
  Cell(kind);
  Text(name);
  Cell(CellsOf(process).host);
  Cell(CellsOf(process).label);
  Cell(time_ns);
}

void CsvWriter::EndRow(int process, const Tail& tail) {
  Cell(CellsOf(process).machine);
  Cell(CellsOf(process).recording);
  Cell(CellsOf(process).module);
  Cell(CellsOf(tail.writer).machine);
  tail.messages > 0 ? Cell(tail.messages) : Blanks(1);
  if (tail.input != nullptr) {
    Text(tail.input->channel);
    Cell(tail.input->seq);
  } else {
    Blanks(2);
  }
  Cell(NameOf(tail.blocked_on));
  tail.blind_ns ? Cell(*tail.blind_ns) : Blanks(1);
  Flush();
}

void CsvWriter::Flush() {
  row_.back() = '\n';
  out_ << row_;
  row_.clear();
}

const CsvWriter::ProcessCells& CsvWriter::CellsOf(int process) const {
  return process == kNoProcess ? no_process_ : processes_[process];
}

void CsvWriter::WriteHeader(const Report& outline) {
  const std::map<int, std::string> recordings = NameRecordings(outline);
  processes_.clear();
  for (const Process& process : outline.processes()) {
    processes_.push_back({AsText(process.host()), AsText(process.label()),
                          AsText(process.machine_id()),
                          recordings.at(process.recording()),
                          AsText(process.module())});
  }
  row_ =
      "kind,name,host,process,time_ns,"
      "seq,writer,outcome,latency_ns,"
      "run_ns,wait_ns,processor,state,";
  for (const TransPerf stage : StageSet::All()) {
    absl::StrAppend(&row_, absl::AsciiStrToLower(StageName(stage)), "_ns,");
  }
  row_ +=
      "consumer,queue_ns,in_callback_ns,"
      "thread,cpu,cpu_ns,preempted_ns,blocked_ns,major_faults,"
      "machine,recording,module,writer_machine,messages,cause_name,cause_seq,"
      "blocked_on,blind_ns,";
  Flush();
}

void CsvWriter::WriteMessage(const MessageRecord& message) {
  const StageSet stages = message.stamps.stages();
  // A message without a reader has the host of its writer, but no process.
  const int place =
      message.reader == kNoProcess ? message.writer : message.reader;
  Cell("message");
  Text(message.channel);
  Cell(CellsOf(place).host);
  Cell(CellsOf(message.reader).label);
  Cell(message.stamps[stages.first()]);
  Cell(message.seq);
  Cell(CellsOf(message.writer).label);
  Cell(OutcomeName(message.outcome));
  message.latency_ns ? Cell(*message.latency_ns) : Blanks(1);
  Blanks(kRunColumns);
  for (const TransPerf stage : StageSet::All()) {
    stages.Has(stage) ? Cell(message.stamps[stage]) : Blanks(1);
  }
  Blanks(kCallbackColumns + kUsageColumns);
  Tail tail;
  tail.writer = message.writer;
  tail.messages = message.count;
  EndRow(place, tail);
}

void CsvWriter::WriteCallback(const CallbackRecord& callback) {
  const bool was_called = !callback.span.empty();
  BeginRow("callback", callback.channel, callback.process,
           callback.dispatch_ns.value_or(callback.span.begin_ns));
  Cell(callback.seq);
  Blanks(1);
  Cell(OutcomeName(callback.outcome));
  Blanks(1 + kRunColumns + kStageCount);
  Text(callback.consumer);
  if (was_called && callback.dispatch_ns) {
    Cell(callback.span.begin_ns - *callback.dispatch_ns);
  } else {
    Blanks(1);
  }
  was_called ? Cell(callback.span.length_ns()) : Blanks(1);
  Usage(callback.usage);
  Tail tail;
  tail.messages = callback.count;
  tail.blocked_on = callback.usage.value_or(fact::Usage()).blocked_on;
  EndRow(callback.process, tail);
}

void CsvWriter::WriteRun(const RunRecord& run) {
  BeginRow("run", run.task, run.process, run.span.begin_ns);
  Blanks(kMessageColumns);
  Cell(run.span.length_ns());
  run.wait_ns ? Cell(*run.wait_ns) : Blanks(1);
  Cell(run.processor);
  Cell(static_cast<int>(run.end_state));
  Blanks(kStageCount + kCallbackColumns);
  Usage(run.usage);
  Tail tail;
  tail.blocked_on = run.usage.value_or(fact::Usage()).blocked_on;
  EndRow(run.process, tail);
}

void CsvWriter::WriteCause(const CauseRecord& cause) {
  BeginRow("cause", cause.channel, cause.writer, cause.sent_ns);
  Cell(cause.seq);
  Cell(CellsOf(cause.writer).label);
  Cell(cause.input ? "recorded" : "omitted");
  Blanks(1 + kRunColumns + kStageCount + kCallbackColumns + kUsageColumns);
  Tail tail;
  tail.writer = cause.writer;
  tail.input = cause.input ? &*cause.input : nullptr;
  EndRow(cause.writer, tail);
}

void CsvWriter::WriteBlindSpans(const Report& report) {
  const std::map<std::string, int> processes = ProcessesByPath(report);
  for (const BlindSpan& blind : report.blind_spans()) {
    const int process = processes.at(blind.path());
    BeginRow("blind", "", process, blind.begin_ns());
    Blanks(2);
    Cell(absl::AsciiStrToLower(BlindSpan::Cause_Name(blind.cause())));
    Blanks(1 + kRunColumns + kStageCount + kCallbackColumns + kUsageColumns);
    Tail tail;
    tail.blind_ns = blind.end_ns() - blind.begin_ns();
    EndRow(process, tail);
  }
}

}  // namespace apollo::cyber::perf
