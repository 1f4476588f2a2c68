package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

cc_library(
    name = "csv_writer",
    srcs = ["csv_writer.cc"],
    hdrs = ["csv_writer.h"],
    deps = ["//cyber/tools/cyber_perf/report:observer"],
)

proto_library(
    name = "perfetto_proto",
    srcs = ["perfetto.proto"],
)

cc_proto_library(
    name = "perfetto_cc_proto",
    deps = [":perfetto_proto"],
)

cc_library(
    name = "timeline",
    srcs = ["timeline.cc"],
    hdrs = ["timeline.h"],
    deps = [":perfetto_cc_proto"],
)

cc_library(
    name = "perfetto_writer",
    srcs = ["perfetto_writer.cc"],
    hdrs = ["perfetto_writer.h"],
    deps = [
        ":timeline",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/report:observer",
    ],
)

cc_test(
    name = "export_test",
    size = "small",
    srcs = ["export_test.cc"],
    deps = [
        ":csv_writer",
        ":perfetto_writer",
        "@com_google_googletest//:gtest_main",
    ],
)
