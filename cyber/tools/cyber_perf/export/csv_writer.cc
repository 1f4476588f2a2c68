#include "cyber/tools/cyber_perf/export/csv_writer.h"

#include "absl/strings/ascii.h"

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

void CsvWriter::Number(const absl::AlphaNum& value) {
  absl::StrAppend(&row_, value, ",");
}

void CsvWriter::Blanks(size_t count) { row_.append(count, ','); }

void CsvWriter::Usage(const std::optional<fact::Usage>& usage) {
  if (!usage) {
    return Blanks(kUsageColumns);
  }
  Number(usage->thread);
  usage->last_cpu >= 0 ? Number(usage->last_cpu) : Blanks(1);
  Number(usage->cpu_ns);
  for (const int64_t ns : {usage->preempted_ns, usage->blocked_ns}) {
    usage->is_undivided ? Blanks(1) : Number(ns);
  }
  Number(usage->major_faults);
}

void CsvWriter::EndRow() {
  row_.back() = '\n';
  out_ << row_;
  row_.clear();
}

const Process& CsvWriter::ProcessAt(int index) const {
  return index == kNoProcess ? Process::default_instance() : processes_[index];
}

void CsvWriter::WriteHeader(const Report& outline) {
  processes_.assign(outline.processes().begin(), outline.processes().end());
  row_ =
      "kind,name,host,process,time_ns,"
      "seq,writer,outcome,latency_ns,"
      "run_ns,wait_ns,processor,state,";
  for (const TransPerf stage : StageSet::All()) {
    absl::StrAppend(&row_, absl::AsciiStrToLower(StageName(stage)), "_ns,");
  }
  row_ +=
      "consumer,queue_ns,in_callback_ns,"
      "thread,cpu,cpu_ns,preempted_ns,blocked_ns,major_faults,";
  EndRow();
}

void CsvWriter::WriteMessage(const MessageRecord& message) {
  const StageSet stages = message.stamps.stages();
  Text("message");
  Text(message.channel);
  Text(ProcessAt(message.reader == kNoProcess ? message.writer : message.reader)
           .host());
  Text(ProcessAt(message.reader).label());
  Number(message.stamps[stages.first()]);
  Number(message.seq);
  Text(ProcessAt(message.writer).label());
  Text(OutcomeName(message.outcome));
  message.latency_ns ? Number(*message.latency_ns) : Blanks(1);
  Blanks(kRunColumns);
  for (const TransPerf stage : StageSet::All()) {
    stages.Has(stage) ? Number(message.stamps[stage]) : Blanks(1);
  }
  Blanks(kCallbackColumns + kUsageColumns);
  EndRow();
}

void CsvWriter::WriteCallback(const CallbackRecord& callback) {
  const bool was_called = !callback.span.empty();
  Text("callback");
  Text(callback.channel);
  Text(ProcessAt(callback.process).host());
  Text(ProcessAt(callback.process).label());
  Number(callback.dispatch_ns.value_or(callback.span.begin_ns));
  Number(callback.seq);
  Blanks(1);
  Text(OutcomeName(callback.outcome));
  Blanks(1 + kRunColumns + kStageCount);
  Text(callback.consumer);
  if (was_called && callback.dispatch_ns) {
    Number(callback.span.begin_ns - *callback.dispatch_ns);
  } else {
    Blanks(1);
  }
  was_called ? Number(callback.span.length_ns()) : Blanks(1);
  Usage(callback.usage);
  EndRow();
}

void CsvWriter::WriteRun(const RunRecord& run) {
  Text("run");
  Text(run.task);
  Text(ProcessAt(run.process).host());
  Text(ProcessAt(run.process).label());
  Number(run.span.begin_ns);
  Blanks(kMessageColumns);
  Number(run.span.length_ns());
  run.wait_ns ? Number(*run.wait_ns) : Blanks(1);
  Number(run.processor);
  Number(static_cast<int>(run.end_state));
  Blanks(kStageCount + kCallbackColumns);
  Usage(run.usage);
  EndRow();
}

}  // namespace apollo::cyber::perf
