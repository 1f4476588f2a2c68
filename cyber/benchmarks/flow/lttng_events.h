// LTTng-UST reads this header several times over, to generate its probes.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER cyber_flow
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "cyber/benchmarks/flow/lttng_events.h"

#if !defined(CYBER_BENCHMARKS_FLOW_LTTNG_EVENTS_H_) || \
    defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define CYBER_BENCHMARKS_FLOW_LTTNG_EVENTS_H_

#include <lttng/tracepoint.h>

#include <cstdint>

// A message is three numbers: its channel, its writer and its seq. Each event
// has them as one array, so that LTTng makes one copy.

// clang-format off
#define CYBER_FLOW_EVENT(name, size)                               \
  LTTNG_UST_TRACEPOINT_EVENT(cyber_flow, name,                     \
      LTTNG_UST_TP_ARGS(const uint64_t*, numbers),                 \
      LTTNG_UST_TP_FIELDS(                                         \
          lttng_ust_field_array(uint64_t, numbers, numbers, size)))
// clang-format on

CYBER_FLOW_EVENT(dispatch, 3)        // The message.
CYBER_FLOW_EVENT(callback_begin, 4)  // The reader, and the message.
CYBER_FLOW_EVENT(send, 10)           // The reader, the message and two causes.
CYBER_FLOW_EVENT(callback_end, 1)    // The reader.

#endif  // CYBER_BENCHMARKS_FLOW_LTTNG_EVENTS_H_

#include <lttng/tracepoint-event.h>
