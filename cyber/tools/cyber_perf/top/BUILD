package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

cc_library(
    name = "follower",
    srcs = ["follower.cc"],
    hdrs = ["follower.h"],
    deps = ["//cyber/tools/cyber_perf/report:analyze"],
)

cc_library(
    name = "screen",
    srcs = ["screen.cc"],
    hdrs = ["screen.h"],
    deps = ["//cyber/tools/cyber_perf/render:width"],
)

cc_library(
    name = "snapshot",
    srcs = ["snapshot.cc"],
    hdrs = ["snapshot.h"],
    deps = [
        "//cyber/time",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/render:table",
        "//cyber/tools/cyber_perf/render:width",
        "//cyber/tools/cyber_perf/report:report_cc_proto",
    ],
)

cc_library(
    name = "top",
    srcs = ["top.cc"],
    hdrs = ["top.h"],
    deps = [
        ":screen",
        ":snapshot",
        "//cyber/time",
        "//cyber/time:duration",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/report:options",
        ":follower",
    ],
)

cc_test(
    name = "snapshot_test",
    size = "small",
    srcs = ["snapshot_test.cc"],
    deps = [
        ":snapshot",
        "@com_google_googletest//:gtest_main",
    ],
)
