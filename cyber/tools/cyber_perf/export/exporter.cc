#include "cyber/tools/cyber_perf/export/exporter.h"

#include <utility>

namespace apollo::cyber::perf {

using Outcome = MessageRecord::Outcome;

std::map<std::string, int> Exporter::ProcessesByPath(const Report& report) {
  std::map<std::string, int> processes;
  for (int index = 0; index < report.processes_size(); ++index) {
    processes.emplace(report.processes(index).path(), index);
  }
  return processes;
}

void Exporter::Begin(const Report& outline, TimeSpan range) {
  range_ = range;
  lined_up_ = LinedUpClocks(outline);
  const std::map<std::string, int> processes = ProcessesByPath(outline);
  // The outline tells of no blind span after the range, so there may be any.
  std::vector<std::vector<TimeSpan>> spans(outline.processes_size(),
                                           {{range.end_ns + 1, kMaxStampNs}});
  for (const BlindSpan& blind : outline.blind_spans()) {
    spans[processes.at(blind.path())].push_back(
        {blind.begin_ns(), blind.end_ns()});
  }
  blind_spans_ = std::vector<SpanSet>(spans.begin(), spans.end());
  WriteHeader(outline);
}

void Exporter::Add(const fact::NewChannel& channel) {
  channel_names_.resize(channel.id + 1);
  channel_names_[channel.id] = channel.name;
}

// The record is that of a message that nobody read, until a caller changes it.
MessageRecord Exporter::RecordOf(const fact::Send& send,
                                 const StageStamps& stamps, bool is_first) {
  return {Outcome::kUnread,
          channel_names_[send.id.channel],
          send.seq,
          send.process,
          kNoProcess,
          is_first,
          stamps,
          std::nullopt,
          is_first ? TakeCauses(EndOf(send.id)) : std::vector<uint64_t>()};
}

std::vector<uint64_t> Exporter::TakeCauses(const MessageEnd& message) {
  auto entry = causes_.extract(message);
  return entry.empty() ? std::vector<uint64_t>() : std::move(entry.mapped());
}

void Exporter::Add(const fact::Work& work) {
  if (!work.is_shown || !range_.Contains(work.send.sent_ns)) {
    return;
  }
  CauseRecord record = {work.channel_name, work.send.seq, work.send.process,
                        work.send.sent_ns};
  if (work.omits_causes) {
    WriteCause(record);
  }
  for (const fact::Work::Cause& cause : work.causes) {
    record.input = {cause.channel_name, cause.message.seq};
    WriteCause(record);
    if (cause.is_shown && cause.receipt) {
      causes_[EndOf(*cause.receipt)].push_back(++last_cause_);
      causes_[EndOf(work.send.id)].push_back(last_cause_);
    }
  }
}

void Exporter::Add(const fact::Delivery& delivery) {
  // A reader that receives a later message had not left.
  if (const auto loss =
          undecided_losses_.find(KeyOf(delivery.receipt.id.reader));
      loss != undecided_losses_.end() &&
      delivery.send.sent_ns >= loss->second.last_sent_ns) {
    WriteMessage(loss->second.record);
    undecided_losses_.erase(loss);
  }
  std::vector<uint64_t> causing = TakeCauses(EndOf(delivery.receipt.id));
  if (range_.Contains(delivery.send.sent_ns)) {
    MessageRecord record =
        RecordOf(delivery.send, delivery.stamps, delivery.is_first_of_send);
    record.outcome = Outcome::kDelivered;
    record.reader = delivery.receipt.id.reader.process;
    if (!lined_up_.LieBetween(record.writer, record.reader)) {
      record.latency_ns = delivery.latency_ns();
    }
    record.causing = std::move(causing);
    WriteMessage(record);
  }
}

void Exporter::Add(const fact::UnpairedReceipt& unpaired) {
  using Kind = fact::UnpairedReceipt::Kind;
  const fact::Receipt& receipt = unpaired.receipt;
  std::vector<uint64_t> causing = TakeCauses(EndOf(receipt.id));
  if (unpaired.kind != Kind::kStray && range_.Contains(receipt.arrived_ns)) {
    WriteMessage({unpaired.kind == Kind::kHistory     ? Outcome::kHistory
                  : unpaired.kind == Kind::kDuplicate ? Outcome::kDuplicate
                                                      : Outcome::kUnpaired,
                  channel_names_[receipt.id.reader.channel],
                  receipt.seq,
                  kNoProcess,
                  receipt.id.reader.process,
                  false,
                  unpaired.stamps,
                  0,
                  {},
                  std::move(causing)});
  }
}

void Exporter::Add(const fact::Miss& miss) {
  if (!range_.Contains(miss.send.sent_ns)) {
    return;
  }
  const bool is_decided = miss.outcome != fact::Miss::kUndecided;
  MessageRecord record =
      RecordOf(miss.send, miss.stamps, is_decided && miss.is_first_of_send);
  record.outcome = miss.outcome == fact::Miss::kMaybeLost ? Outcome::kMaybeLost
                                                          : Outcome::kLost;
  record.reader = miss.reader.process;
  if (is_decided) {
    return WriteMessage(record);
  }
  const auto [entry, is_new] = undecided_losses_.try_emplace(
      KeyOf(miss.reader), UndecidedLoss{std::move(record), 0});
  entry->second.record.count += is_new ? 0 : 1;
  entry->second.last_sent_ns = miss.send.sent_ns;
}

void Exporter::Add(const fact::SendClosed& closed) {
  if (closed.is_unread && range_.Contains(closed.send.sent_ns)) {
    WriteMessage(RecordOf(closed.send, closed.stamps, true));
  }
}

void Exporter::Add(const fact::Callback& callback) {
  auto entry = undecided_skips_.extract(KeyOf(callback.consumer));
  if (entry.empty() || callback.is_first) {
    return;
  }
  CallbackRecord& skips = entry.mapped();
  if (blind_spans_[skips.process].Overlaps(
          {skips.dispatch_ns.value_or(0), callback.begin_ns})) {
    skips.outcome = CallbackRecord::Outcome::kMaybeSkipped;
  }
  WriteCallback(skips);
}

void Exporter::Add(const fact::CallbackEnd& end) {
  const fact::Callback& callback = end.callback;
  const ReaderId reader = callback.consumer.reader;
  if (range_.Contains(callback.due_ns())) {
    WriteCallback({CallbackRecord::Outcome::kCalled,
                   channel_names_[reader.channel],
                   callback.consumer.name,
                   reader.process,
                   callback.message.seq,
                   callback.dispatch_ns,
                   {callback.begin_ns, end.end_ns},
                   end.usage});
  }
}

void Exporter::Add(const fact::Skip& skip) {
  if (!range_.Contains(skip.dispatch_ns)) {
    return;
  }
  const ReaderId reader = skip.consumer.reader;
  const CallbackRecord record = {skip.outcome == fact::Skip::kMaybeSkipped
                                     ? CallbackRecord::Outcome::kMaybeSkipped
                                     : CallbackRecord::Outcome::kSkipped,
                                 channel_names_[reader.channel],
                                 skip.consumer.name,
                                 reader.process,
                                 skip.seq,
                                 skip.dispatch_ns};
  if (skip.outcome != fact::Skip::kUndecided) {
    return WriteCallback(record);
  }
  const auto [entry, is_new] =
      undecided_skips_.try_emplace(KeyOf(skip.consumer), record);
  entry->second.count += is_new ? 0 : 1;
}

void Exporter::Add(const fact::Run& run) {
  const fact::NewTask& task = tasks_[run.task];
  if (task.is_shown && run.is_timed && range_.Contains(run.span.begin_ns)) {
    WriteRun({task.name, task.process, run.processor, run.span, run.wait_ns,
              run.end_state, run.usage});
  }
}

}  // namespace apollo::cyber::perf
