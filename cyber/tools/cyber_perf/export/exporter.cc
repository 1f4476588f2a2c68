#include "cyber/tools/cyber_perf/export/exporter.h"

namespace apollo::cyber::perf {

using Outcome = MessageRecord::Outcome;

void Exporter::Begin(const Report& outline, TimeSpan range) {
  range_ = range;
  WriteHeader(outline);
}

void Exporter::Add(const fact::NewChannel& channel) {
  channel_names_.resize(channel.id + 1);
  channel_names_[channel.id] = channel.name;
}

// The record is that of a message that nobody read, until a caller changes it.
MessageRecord Exporter::RecordOf(const fact::Send& send,
                                 const StageStamps& stamps,
                                 bool is_first) const {
  return {Outcome::kUnread,
          channel_names_[send.id.channel],
          send.seq,
          send.process,
          kNoProcess,
          is_first,
          stamps};
}

void Exporter::Add(const fact::Delivery& delivery) {
  if (range_.Contains(delivery.send.sent_ns)) {
    MessageRecord record =
        RecordOf(delivery.send, delivery.stamps, delivery.is_first_of_send);
    record.outcome = Outcome::kDelivered;
    record.reader = delivery.receipt.id.reader.process;
    record.latency_ns = delivery.latency_ns();
    WriteMessage(record);
  }
}

void Exporter::Add(const fact::UnpairedReceipt& unpaired) {
  using Kind = fact::UnpairedReceipt::Kind;
  const fact::Receipt& receipt = unpaired.receipt;
  if (unpaired.kind != Kind::kStray && range_.Contains(receipt.arrived_ns)) {
    WriteMessage({unpaired.kind == Kind::kHistory     ? Outcome::kHistory
                  : unpaired.kind == Kind::kDuplicate ? Outcome::kDuplicate
                                                      : Outcome::kUnpaired,
                  channel_names_[receipt.id.reader.channel], receipt.seq,
                  kNoProcess, receipt.id.reader.process, false,
                  unpaired.stamps});
  }
}

void Exporter::Add(const fact::Miss& miss) {
  if (miss.outcome != fact::Miss::kUndecided &&
      range_.Contains(miss.send.sent_ns)) {
    MessageRecord record =
        RecordOf(miss.send, miss.stamps, miss.is_first_of_send);
    record.outcome = miss.outcome == fact::Miss::kLost ? Outcome::kLost
                                                       : Outcome::kMaybeLost;
    record.reader = miss.reader.process;
    WriteMessage(record);
  }
}

void Exporter::Add(const fact::SendClosed& closed) {
  if (closed.is_unread && range_.Contains(closed.send.sent_ns)) {
    WriteMessage(RecordOf(closed.send, closed.stamps, true));
  }
}

void Exporter::Add(const fact::Run& run) {
  const fact::NewTask& task = tasks_[run.task];
  if (task.is_shown && run.is_timed && range_.Contains(run.span.begin_ns)) {
    WriteRun({task.name, task.process, run.processor, run.span, run.wait_ns,
              run.end_state});
  }
}

}  // namespace apollo::cyber::perf
