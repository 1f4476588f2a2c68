#include "cyber/tools/cyber_perf/report/message_feed.h"

#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

namespace {

using Outcome = MessageRecord::Outcome;

void AddReceipt(int reader, const Receipt& receipt, MessageRecord* record) {
  record->reader = reader;
  record->stages |= receipt.stages;
  for (int stage = kFirstReaderStage; stage < kStageCount; ++stage) {
    record->stamps_ns[stage] = record->Has(stage) ? receipt.stamp(stage) : 0;
  }
}

}  // namespace

MessageRecord MessageFeed::Describe(Outcome outcome, int64_t index,
                                    const Send& send) const {
  MessageRecord record;
  record.outcome = outcome;
  record.channel = channel_;
  record.seq = send.seq;
  record.send_id = index * kMaxNames + channel_index_ + 1;
  record.first_of_send = !send.announced;
  record.writer = send.process;
  record.stages = send.stages;
  for (int stage = 0; stage < kFirstReaderStage; ++stage) {
    record.stamps_ns[stage] = record.Has(stage) ? send.stamps_ns[stage] : 0;
  }
  return record;
}

void MessageFeed::Delivered(int64_t index, const Send& send,
                            uint32_t send_stages, int reader,
                            const Receipt& receipt) {
  Send path = send;
  path.stages = send_stages;
  MessageRecord record = Describe(Outcome::kDelivered, index, path);
  AddReceipt(reader, receipt, &record);
  record.latency_ns =
      receipt.stamp(HighestStage(receipt.stages)) - send.begin_ns();
  observer_.OnMessage(record);
}

void MessageFeed::Unpaired(int reader, const Receipt& receipt) {
  MessageRecord record;
  record.outcome = Outcome::kUnpaired;
  record.channel = channel_;
  record.seq = receipt.seq;
  AddReceipt(reader, receipt, &record);
  observer_.OnMessage(record);
}

void MessageFeed::Missed(int64_t index, const Send& send, int reader) {
  ++doubts_.try_emplace(index, Doubt{send, 1}).first->second.parties;
  missed_[reader].push_back(index);
}

void MessageFeed::Judged(int reader, LossLedger::Verdict verdict) {
  for (const int64_t index : missed_[reader]) {
    if (verdict != LossLedger::Verdict::kNone) {
      Send& send = doubts_.at(index).send;
      MessageRecord record =
          Describe(verdict == LossLedger::Verdict::kLost ? Outcome::kLost
                                                         : Outcome::kMaybeLost,
                   index, send);
      record.reader = reader;
      observer_.OnMessage(record);
      send.announced = true;
    }
    Release(index);
  }
  missed_.erase(reader);
}

void MessageFeed::Retired(int64_t index, const Send& send) {
  if (doubts_.count(index) != 0) {
    Release(index);
  } else if (!send.announced) {
    observer_.OnMessage(Describe(Outcome::kUnread, index, send));
  }
}

void MessageFeed::Release(int64_t index) {
  Doubt& doubt = doubts_.at(index);
  if (--doubt.parties == 0) {
    const Send send = doubt.send;
    doubts_.erase(index);
    Retired(index, send);
  }
}

}  // namespace apollo::cyber::perf
