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
inline SendFields SendFieldsOf(const Record& record, const char* names,
                               uint64_t stamp_ns, uint64_t ticks,
                               double ns_per_tick, MessageFields* causes) {
  const auto send = record.ReadTrailer<SendTrailer>();
  bool omits_causes = send.omits_causes != 0;
  size_t count = 0;
  for (size_t at = sizeof(SendTrailer); at < record.trailer_size;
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

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_RECORD_FIELDS_H_
