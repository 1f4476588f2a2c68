package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

cc_library(
    name = "width",
    srcs = ["width.cc"],
    hdrs = ["width.h"],
)

cc_library(
    name = "suggest",
    srcs = ["suggest.cc"],
    hdrs = ["suggest.h"],
)

cc_library(
    name = "table",
    srcs = ["table.cc"],
    hdrs = ["table.h"],
    deps = [
        ":width",
        "//cyber/tools/cyber_perf/base",
    ],
)

cc_library(
    name = "json_report",
    srcs = ["json_report.cc"],
    hdrs = ["json_report.h"],
    deps = [
        "//cyber/tools/cyber_perf/report:report_cc_proto",
        "@com_github_google_glog//:glog",
        "@com_google_protobuf//:protobuf",
    ],
)

cc_library(
    name = "text_report",
    srcs = ["text_report.cc"],
    hdrs = ["text_report.h"],
    deps = [
        ":table",
        "//cyber/time",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/report:report_cc_proto",
    ],
)

cc_test(
    name = "render_test",
    size = "small",
    srcs = ["render_test.cc"],
    deps = [
        ":suggest",
        ":table",
        ":width",
        "//cyber/tools/cyber_perf/base",
        "@com_google_googletest//:gtest_main",
    ],
)
