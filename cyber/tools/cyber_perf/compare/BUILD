package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

cc_library(
    name = "names",
    srcs = ["names.cc"],
    hdrs = ["names.h"],
)

proto_library(
    name = "budget_proto",
    srcs = ["budget.proto"],
)

cc_proto_library(
    name = "budget_cc_proto",
    deps = [":budget_proto"],
)

cc_library(
    name = "budget",
    srcs = ["budget.cc"],
    hdrs = ["budget.h"],
    deps = [
        ":budget_cc_proto",
        ":names",
        "//cyber/time:duration",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/render:suggest",
        "//cyber/tools/cyber_perf/render:width",
        "@com_google_protobuf//:protobuf",
    ],
)

cc_library(
    name = "check",
    srcs = ["check.cc"],
    hdrs = ["check.h"],
    deps = [
        ":budget",
        ":names",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/render:suggest",
        "//cyber/tools/cyber_perf/report:report_cc_proto",
    ],
)

cc_library(
    name = "diff",
    srcs = ["diff.cc"],
    hdrs = ["diff.h"],
    deps = [
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/render:table",
        "//cyber/tools/cyber_perf/report:report_cc_proto",
    ],
)

cc_test(
    name = "check_test",
    size = "small",
    srcs = ["check_test.cc"],
    deps = [
        ":budget",
        ":check",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "diff_test",
    size = "small",
    srcs = ["diff_test.cc"],
    deps = [
        ":diff",
        "@com_google_googletest//:gtest_main",
    ],
)
