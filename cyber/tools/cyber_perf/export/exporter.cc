#include "cyber/tools/cyber_perf/export/exporter.h"

#include <utility>

namespace apollo::cyber::perf {

using Outcome = MessageRecord::Outcome;

void Exporter::Begin(const Report& outline, TimeSpan range) {
  range_ = range;
  WriteHeader(outline);
}

void Exporter::Add(const fact::NewChannel& channel) {
  channels_.resize(channel.id + 1);
  channels_[channel.id].name = channel.name;
}

// The record is that of a message that nobody read, until a caller changes it.
MessageRecord Exporter::RecordOf(const fact::Send& send,
                                 const StageStamps& stamps,
                                 bool is_first) const {
  return {Outcome::kUnread,
          channels_[send.id.channel].name,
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
  const fact::Receipt& receipt = unpaired.receipt;
  if (!unpaired.is_stray && range_.Contains(receipt.arrived_ns)) {
    WriteMessage({Outcome::kUnpaired, channels_[receipt.id.reader.channel].name,
                  receipt.seq, kNoProcess, receipt.id.reader.process, false,
                  unpaired.stamps});
  }
}

void Exporter::Add(const fact::Miss& miss) {
  if (range_.Contains(miss.send.sent_ns)) {
    ChannelState& channel = channels_[miss.reader.channel];
    const MissedSend missed = {
        RecordOf(miss.send, miss.stamps, !miss.was_delivered), 0, false};
    ++channel.missed_sends.try_emplace(miss.send.id.number, missed)
          .first->second.verdicts_due;
    channel.misses_by_reader[miss.reader.process].push_back(
        miss.send.id.number);
  }
}

void Exporter::Add(const fact::MissVerdict& verdict) {
  ChannelState& channel = channels_[verdict.reader.channel];
  for (const int64_t number :
       std::exchange(channel.misses_by_reader[verdict.reader.process], {})) {
    MissedSend& missed = channel.missed_sends.at(number);
    if (verdict.outcome != fact::MissVerdict::kReaderLeft) {
      MessageRecord record = missed.record;
      record.outcome = verdict.outcome == fact::MissVerdict::kLost
                           ? Outcome::kLost
                           : Outcome::kMaybeLost;
      record.reader = verdict.reader.process;
      WriteMessage(record);
      missed.record.first_of_send = false;
    }
    if (--missed.verdicts_due == 0 && missed.is_closed) {
      if (missed.record.first_of_send) {
        WriteMessage(missed.record);
      }
      channel.missed_sends.erase(number);
    }
  }
}

void Exporter::Add(const fact::SendClosed& closed) {
  auto& missed_sends = channels_[closed.send.id.channel].missed_sends;
  if (const auto missed = missed_sends.find(closed.send.id.number);
      missed == missed_sends.end()) {
    if (!closed.was_delivered && range_.Contains(closed.send.sent_ns)) {
      WriteMessage(RecordOf(closed.send, closed.stamps, true));
    }
  } else if (missed->second.verdicts_due > 0) {
    missed->second.is_closed = true;
  } else {
    // Each reader that missed it has had a record of the loss.
    missed_sends.erase(missed);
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
