load("@rules_cc//cc:defs.bzl", "cc_library", "cc_proto_library", "cc_test")
load("@rules_proto//proto:defs.bzl", "proto_library")

package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

proto_library(
    name = "report_proto",
    srcs = ["report.proto"],
)

cc_proto_library(
    name = "report_cc_proto",
    visibility = ["//cyber:__subpackages__"],
    deps = [":report_proto"],
)

cc_library(
    name = "analysis",
    srcs = ["analysis.cc"],
    hdrs = ["analysis.h"],
    deps = [
        ":chain_tracker",
        ":channel_tracker",
        ":dataflow",
        ":findings",
        ":inventory",
        ":observer",
        ":options",
        ":report_cc_proto",
        ":report_writer",
        ":scope",
        ":stalls",
        ":task_tracker",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/trace:catalog",
        "//cyber/tools/cyber_perf/trace:merger",
        "//cyber/tools/cyber_perf/trace:timeline",
    ],
)

cc_library(
    name = "analyze",
    srcs = ["analyze.cc"],
    hdrs = ["analyze.h"],
    deps = [
        ":analysis",
        ":options",
        ":report_cc_proto",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/trace:catalog",
        "//cyber/tools/cyber_perf/trace:merger",
        "//cyber/tools/cyber_perf/trace:read_ahead",
    ],
)

cc_library(
    name = "cadence",
    srcs = ["cadence.cc"],
    hdrs = ["cadence.h"],
    deps = [
        ":histogram",
        ":report_writer",
        ":scope",
        ":time_series",
    ],
)

cc_library(
    name = "chain_link",
    srcs = ["chain_link.cc"],
    hdrs = ["chain_link.h"],
    deps = [
        ":dataflow",
        ":receipt_queue",
        ":ring",
        ":scope",
        ":task_tracker",
        "//cyber/tools/cyber_perf/trace:event",
    ],
)

cc_library(
    name = "chain_tracker",
    srcs = ["chain_tracker.cc"],
    hdrs = ["chain_tracker.h"],
    deps = [
        ":chain_link",
        ":channel_tracker",
        ":dataflow",
        ":histogram",
        ":report_writer",
        ":ring",
        ":scope",
        ":time_series",
    ],
)

cc_library(
    name = "channel_tracker",
    srcs = [
        "channel_report.cc",
        "channel_tracker.cc",
    ],
    hdrs = ["channel_tracker.h"],
    deps = [
        ":cadence",
        ":histogram",
        ":loss_ledger",
        ":message_feed",
        ":receipt_queue",
        ":report_writer",
        ":scope",
        ":send_log",
        ":time_series",
        ":writer_sequences",
        "//cyber/tools/cyber_perf/trace:event",
    ],
)

cc_library(
    name = "dataflow",
    srcs = ["dataflow.cc"],
    hdrs = ["dataflow.h"],
    deps = [
        ":scope",
        ":task_tracker",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/trace:event",
    ],
)

cc_library(
    name = "findings",
    srcs = ["findings.cc"],
    hdrs = ["findings.h"],
    deps = [
        ":report_cc_proto",
        ":report_writer",
        ":stalls",
        "//cyber/tools/cyber_perf/base",
    ],
)

cc_library(
    name = "histogram",
    srcs = ["histogram.cc"],
    hdrs = ["histogram.h"],
    deps = [":report_cc_proto"],
)

cc_library(
    name = "inventory",
    srcs = ["inventory.cc"],
    hdrs = ["inventory.h"],
    deps = [
        ":report_writer",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/trace:catalog",
        "//cyber/tools/cyber_perf/trace:limits",
        "//cyber/tools/cyber_perf/trace:timeline",
    ],
)

cc_library(
    name = "loss_ledger",
    srcs = ["loss_ledger.cc"],
    hdrs = ["loss_ledger.h"],
    deps = [
        ":ring",
        ":scope",
        "//cyber/tools/cyber_perf/trace:timeline",
    ],
)

cc_library(
    name = "message_feed",
    srcs = ["message_feed.cc"],
    hdrs = ["message_feed.h"],
    deps = [
        ":loss_ledger",
        ":observer",
        ":receipt_queue",
        ":send_log",
        "//cyber/tools/cyber_perf/trace:limits",
    ],
)

cc_library(
    name = "observer",
    hdrs = ["observer.h"],
    deps = [
        ":report_cc_proto",
        "//cyber/tools/cyber_perf/trace:event",
    ],
)

cc_library(
    name = "options",
    hdrs = ["options.h"],
)

cc_library(
    name = "receipt_queue",
    hdrs = ["receipt_queue.h"],
    deps = [
        ":ring",
        "//cyber/tools/cyber_perf/trace:event",
    ],
)

cc_library(
    name = "report_writer",
    hdrs = ["report_writer.h"],
    deps = [
        ":histogram",
        ":report_cc_proto",
        ":scope",
        ":time_series",
        "//cyber/tools/cyber_perf/base",
    ],
)

cc_library(
    name = "ring",
    hdrs = ["ring.h"],
)

cc_library(
    name = "scope",
    hdrs = ["scope.h"],
    deps = [
        ":time_series",
        "//cyber/tools/cyber_perf/trace:limits",
        "//cyber/tools/cyber_perf/trace:timeline",
    ],
)

cc_library(
    name = "send_log",
    hdrs = ["send_log.h"],
    deps = [
        ":loss_ledger",
        ":receipt_queue",
        ":ring",
        "//cyber/tools/cyber_perf/trace:event",
    ],
)

cc_library(
    name = "stalls",
    srcs = ["stalls.cc"],
    hdrs = ["stalls.h"],
    deps = [
        ":report_cc_proto",
        ":report_writer",
        "//cyber/tools/cyber_perf/base",
    ],
)

cc_library(
    name = "task_tracker",
    srcs = ["task_tracker.cc"],
    hdrs = ["task_tracker.h"],
    deps = [
        ":histogram",
        ":observer",
        ":report_writer",
        ":scope",
        ":time_series",
        "//cyber/tools/cyber_perf/trace:event",
    ],
)

cc_library(
    name = "time_series",
    srcs = ["time_series.cc"],
    hdrs = ["time_series.h"],
    deps = [
        ":report_cc_proto",
        "//cyber/tools/cyber_perf/trace:meta",
    ],
)

cc_library(
    name = "writer_sequences",
    srcs = ["writer_sequences.cc"],
    hdrs = ["writer_sequences.h"],
)

cc_test(
    name = "real_traces_test",
    size = "small",
    srcs = ["real_traces_test.cc"],
    data = ["//cyber/tools/cyber_perf/testdata:traces"],
    deps = ["//cyber/tools/cyber_perf/testing:test_report"],
)

cc_test(
    name = "chains_test",
    size = "small",
    srcs = ["chains_test.cc"],
    deps = ["//cyber/tools/cyber_perf/testing:test_report"],
)

cc_test(
    name = "figures_test",
    size = "small",
    srcs = ["figures_test.cc"],
    deps = [
        ":histogram",
        ":observer",
        "//cyber/tools/cyber_perf/testing:test_report",
    ],
)

cc_test(
    name = "flight_test",
    size = "small",
    srcs = ["flight_test.cc"],
    deps = ["//cyber/tools/cyber_perf/testing:test_report"],
)

# For tools/fuzz.
cc_binary(
    name = "analyze_fuzz_test",
    testonly = True,
    srcs = ["analyze_fuzz_test.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [
        ":analyze",
        "//cyber/tools/cyber_perf/testing:test_trace",
    ],
)

cc_test(
    name = "stalls_test",
    size = "small",
    srcs = ["stalls_test.cc"],
    deps = ["//cyber/tools/cyber_perf/testing:test_report"],
)

cc_library(
    name = "advice",
    srcs = ["advice.cc"],
    hdrs = ["advice.h"],
    deps = [
        ":analyze",
        "//cyber/event:recovery",
        "//cyber/tools/cyber_perf/base",
    ],
)
