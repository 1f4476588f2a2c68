package(
    default_testonly = True,
    default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
)

exports_files([
    "test_support.sh",
    "text_traces.py",
])

cc_library(
    name = "test_trace",
    srcs = ["test_trace.cc"],
    hdrs = ["test_trace.h"],
    deps = [
        "//cyber/event:compact_encoder",
        "//cyber/event:text_encoder",
        "//cyber/testing:temporary_directory",
        "//cyber/tools/cyber_perf/trace",
    ],
)

cc_library(
    name = "test_reading",
    hdrs = ["test_reading.h"],
    deps = ["//cyber/tools/cyber_perf/trace"],
)

cc_library(
    name = "test_report",
    hdrs = [
        "test_car.h",
        "test_report.h",
        "test_runs.h",
        "test_stack.h",
    ],
    deps = [
        ":test_trace",
        "//cyber/tools/cyber_perf/report",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_library(
    name = "test_network",
    srcs = ["test_network.cc"],
    hdrs = ["test_network.h"],
    visibility = [
        "//cyber/benchmarks/clocks:__pkg__",
        "//cyber/tools/cyber_perf:__subpackages__",
    ],
    deps = [
        ":test_trace",
        "//cyber/tools/cyber_perf/report",
    ],
)

cc_binary(
    name = "recording_program",
    srcs = ["recording_program.cc"],
    deps = [
        "//cyber/common:global_data",
        "//cyber/event:perf_event_cache",
        "//cyber/event:perf_span",
    ],
)
