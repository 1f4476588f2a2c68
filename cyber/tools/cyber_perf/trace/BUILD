load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

cc_library(
    name = "catalog",
    srcs = ["catalog.cc"],
    hdrs = ["catalog.h"],
    deps = [
        ":meta",
        ":trace_file",
        "//cyber/tools/cyber_perf/base",
    ],
)

cc_library(
    name = "event",
    hdrs = ["event.h"],
)

cc_library(
    name = "file_reader",
    srcs = ["file_reader.cc"],
    hdrs = ["file_reader.h"],
    deps = [
        ":event",
        ":input_file",
        ":limits",
        ":line_parser",
        ":source_table",
        ":trace_file",
        "//cyber/tools/cyber_perf/base",
    ],
)

cc_library(
    name = "input_file",
    srcs = ["input_file.cc"],
    hdrs = ["input_file.h"],
    deps = [":line_parser"],
)

cc_library(
    name = "limits",
    hdrs = ["limits.h"],
)

cc_library(
    name = "line_parser",
    hdrs = ["line_parser.h"],
    deps = [
        ":event",
        ":limits",
    ],
)

cc_library(
    name = "merger",
    srcs = ["merger.cc"],
    hdrs = ["merger.h"],
    deps = [
        ":catalog",
        ":event",
        ":file_reader",
        ":process_stream",
        ":source_table",
        ":timeline",
    ],
)

cc_library(
    name = "meta",
    srcs = ["meta.cc"],
    hdrs = ["meta.h"],
    deps = [
        ":input_file",
        ":limits",
        ":line_parser",
        "//cyber/proto:perf_conf_cc_proto",
        "//cyber/tools/cyber_perf/base",
        "@com_google_protobuf//:protobuf",
    ],
)

cc_library(
    name = "process_stream",
    srcs = ["process_stream.cc"],
    hdrs = ["process_stream.h"],
    deps = [
        ":catalog",
        ":event",
        ":file_reader",
        ":limits",
    ],
)

cc_library(
    name = "read_ahead",
    srcs = ["read_ahead.cc"],
    hdrs = ["read_ahead.h"],
    linkopts = ["-pthread"],
    deps = [":merger"],
)

cc_library(
    name = "source_table",
    srcs = ["source_table.cc"],
    hdrs = ["source_table.h"],
    deps = [
        ":event",
        ":limits",
        ":line_parser",
        "//cyber/tools/cyber_perf/base",
    ],
)

cc_library(
    name = "timeline",
    srcs = ["timeline.cc"],
    hdrs = ["timeline.h"],
    deps = [
        ":catalog",
        ":limits",
        ":meta",
    ],
)

cc_library(
    name = "trace_file",
    srcs = ["trace_file.cc"],
    hdrs = ["trace_file.h"],
    deps = [
        ":input_file",
        ":limits",
        ":line_parser",
        ":meta",
        "//cyber/tools/cyber_perf/base",
    ],
)

cc_test(
    name = "trace_test",
    size = "small",
    srcs = ["trace_test.cc"],
    tags = ["threaded"],
    deps = [
        ":catalog",
        ":limits",
        ":merger",
        ":read_ahead",
        ":timeline",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/testing:test_trace",
        "@com_google_googletest//:gtest_main",
    ],
)
