#ifndef CYBER_EVENT_OUTPUT_RECORD_FIELDS_H_
#define CYBER_EVENT_OUTPUT_RECORD_FIELDS_H_

// Turns the records of a pool into the fields that an encoder takes. The
// functions run for every event, so they are inline.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/format/encoding.h"
#include "cyber/event/format/event.h"

namespace apollo {
namespace cyber {
namespace event {

// In all of these, `names` is the names section of the record's pool.

inline EventName InternedName(NameRef name, const char* names) {
  return {{names + name.offset(), name.size()}, true};
}

// `text` is where the name is if it is inline.
inline EventName NameOf(NameRef name, const char* text, const char* names) {
  return {{name.is_inline() ? text : names + name.offset(), name.size()},
          !name.is_inline()};
}

inline EventName NameOf(const Record& record, const char* names) {
  return NameOf(record.name, record.text(), names);
}

inline SchedFields SchedFieldsOf(const Record& record, const char* names,
                                 uint64_t stamp_ns) {
  return {static_cast<int>(EventType::SCHED_EVENT),
          record.event,
          NameOf(record, names),
          record.processor(),
          record.state(),
          stamp_ns};
}

inline TransportFields TransportFieldsOf(const Record& record,
                                         const char* names, uint64_t stamp_ns) {
  return {static_cast<int>(EventType::TRANS_EVENT),
          record.event,
          NameOf(record, names),
          record.payload,
          stamp_ns,
          record.trailer_size != Record::kNoTrailer,
          {record.trailer(), record.trailer_size}};
}

inline MessageFields MessageFieldsOf(const Record& record, const char* names) {
  return {NameOf(record, names), record.writer_id, record.payload};
}

inline StageFields StageFieldsOf(const Record& record, const char* names,
                                 uint64_t stamp_ns) {
  return {record.event, MessageFieldsOf(record, names), stamp_ns};
}

inline CallbackFields CallbackFieldsOf(const Record& record, const char* names,
                                       TransPerf stage, uint64_t stamp_ns) {
  return {static_cast<int>(stage), MessageFieldsOf(record, names), stamp_ns,
          NameOf(record.ReadTrailer<NameRef>(),
                 record.trailer() + sizeof(NameRef), names)};
}

// `stamp_ns` is the wall time of `ticks`. The result points into `causes`,
// which has room for kMaxCauses.
__attribute__((always_inline)) inline SendFields SendFieldsOf(
    const Record& record, const char* names, uint64_t stamp_ns, uint64_t ticks,
    double ns_per_tick, MessageFields* causes) {
  const auto send = record.ReadTrailer<SendTrailer>();
  bool omits_causes = send.omits_causes != 0;
  size_t count = 0;
  for (size_t at = sizeof(SendTrailer);
       at < record.trailer_size - MeasuredBytes(record.kind);
       at += sizeof(CauseEntry)) {
    const auto cause = record.ReadTrailer<CauseEntry>(at);
    if (cause.channel.is_inline()) {
      omits_causes = true;
    } else {
      causes[count++] = {InternedName(cause.channel, names), cause.writer_id,
                         cause.seq};
    }
  }
  // The work's start is unknown if the counter has restarted since, and cannot
  // lie before 1970. A known duration is at least 1 ns, because 0 is unknown.
  uint64_t work_ns = 0;
  if (send.began_ticks != 0 && send.began_ticks <= ticks) {
    const double ns =
        static_cast<double>(ticks - send.began_ticks) * ns_per_tick;
    work_ns = ns < static_cast<double>(stamp_ns)
                  ? std::max<uint64_t>(static_cast<uint64_t>(ns), 1)
                  : 0;
  }
  const EventName task = send.task.is_inline() ? EventName{{"", 0}, false}
                                               : InternedName(send.task, names);
  return {MessageFieldsOf(record, names),
          stamp_ns,
          causes,
          count,
          omits_causes,
          task,
          work_ns};
}

// The functions below take any numbers, because a crash may have damaged them.

// No length is taken to be above this, which is about 30 years.
constexpr uint64_t kMaxLengthNs = 1000000000000000000;

inline uint64_t LengthNs(uint64_t ticks, double ns_per_tick) {
  return static_cast<uint64_t>(
      std::min(static_cast<double>(ticks) * ns_per_tick, double{kMaxLengthNs}));
}

__attribute__((always_inline)) inline ThreadUsage UsageOf(
    const StretchUsage& usage, double ns_per_tick) {
  const uint64_t length_ns = LengthNs(usage.ticks, ns_per_tick);
  const uint64_t preempted_ns = std::min(usage.preempted_ns, length_ns);
  const uint64_t blocked_ns =
      std::min(usage.blocked_ns, length_ns - preempted_ns);
  const bool is_known_cause =
      usage.blocked_on <= static_cast<uint16_t>(BlockedOn::IO);
  return {length_ns - preempted_ns - blocked_ns,
          preempted_ns,
          std::min(usage.ready_ns, kMaxLengthNs),
          usage.thread,
          usage.major_faults,
          std::max<int16_t>(usage.first_cpu, -1),
          std::max<int16_t>(usage.last_cpu, -1),
          static_cast<uint8_t>(is_known_cause ? usage.blocked_on : 0),
          usage.is_undivided != 0};
}

// The record must be of a measured kind.
__attribute__((always_inline)) inline ThreadUsage UsageOf(const Record& record,
                                                          double ns_per_tick) {
  if (record.kind < RecordKind::kBriefRunEnd) {
    return UsageOf(record.ReadTrailer<StretchUsage>(record.trailer_size -
                                                    sizeof(StretchUsage)),
                   ns_per_tick);
  }
  const BriefUsage brief = record.kind == RecordKind::kBriefRunEnd
                               ? record.brief_usage
                               : record.ReadTrailer<BriefUsage>(
                                     record.trailer_size - sizeof(BriefUsage));
  return UsageOf(brief.Unpack(), ns_per_tick);
}

__attribute__((always_inline)) inline RunEndFields RunEndFieldsOf(
    const Record& record, const char* names, uint64_t stamp_ns,
    double ns_per_tick) {
  const uint64_t period_ns =
      record.kind == RecordKind::kRunEnd ? record.ReadTrailer<uint64_t>() : 0;
  return {SchedFieldsOf(record, names, stamp_ns), UsageOf(record, ns_per_tick),
          std::min(period_ns, kMaxLengthNs)};
}

// Adds the measurements of a send to the result of SendFieldsOf(), which then
// points to `usage` and `handover`.
inline void AddMeasurements(const Record& record, uint64_t ticks,
                            double ns_per_tick, ThreadUsage* usage,
                            Handover* handover, SendFields* send) {
  if (send->work_ns == 0) {
    return;
  }
  *usage = UsageOf(record, ns_per_tick);
  send->usage = usage;
  if (record.kind == RecordKind::kHandedOverSend) {
    const auto trailer = record.ReadTrailer<HandoverTrailer>(
        record.trailer_size - MeasuredBytes(record.kind));
    const uint64_t taken_ns = std::min(
        LengthNs(ticks - trailer.taken_ticks, ns_per_tick), send->work_ns);
    *handover = {taken_ns,
                 std::min(LengthNs(trailer.waited_ticks, ns_per_tick),
                          send->work_ns - taken_ns),
                 UsageOf(trailer.earlier, ns_per_tick)};
    send->handover = handover;
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_RECORD_FIELDS_H_
