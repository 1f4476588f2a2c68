// LTTng-UST reads this header several times over, to generate its probes.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER cyber_bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "cyber/benchmarks/recorder/lttng_events.h"

#if !defined(CYBER_BENCHMARKS_RECORDER_LTTNG_EVENTS_H_) || \
    defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define CYBER_BENCHMARKS_RECORDER_LTTNG_EVENTS_H_

#include <lttng/tracepoint.h>

#include <cstdint>

// clang-format off
#define CYBER_BENCH_EVENT(name)                                    \
  LTTNG_UST_TRACEPOINT_EVENT(cyber_bench, name,                    \
      LTTNG_UST_TP_ARGS(uint64_t, channel, uint64_t, seq),         \
      LTTNG_UST_TP_FIELDS(                                         \
          lttng_ust_field_integer(uint64_t, channel, channel)      \
          lttng_ust_field_integer(uint64_t, seq, seq)))
// clang-format on

CYBER_BENCH_EVENT(message)
CYBER_BENCH_EVENT(never_enabled)

#endif  // CYBER_BENCHMARKS_RECORDER_LTTNG_EVENTS_H_

#include <lttng/tracepoint-event.h>
