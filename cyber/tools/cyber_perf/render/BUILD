# Prints a report as text or as JSON.
cc_library(
    name = "render",
    srcs = glob(["*_report.cc"]),
    hdrs = glob(["*_report.h"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
    deps = [
        ":table",
        "//cyber/time",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/report:report_cc_proto",
        "@com_github_google_glog//:glog",
        "@com_google_protobuf//:protobuf",
    ],
)

# Tables and text layout stand apart, because the benchmarks use them too.
cc_library(
    name = "table",
    srcs = [
        "table.cc",
        "text_width.cc",
    ],
    hdrs = [
        "table.h",
        "text_width.h",
    ],
    visibility = [
        "//cyber/benchmarks:__pkg__",
        "//cyber/tools/cyber_perf:__subpackages__",
    ],
    deps = ["//cyber/tools/cyber_perf/base"],
)

cc_test(
    name = "render_test",
    size = "small",
    srcs = ["render_test.cc"],
    deps = [
        ":table",
        "@com_google_googletest//:gtest_main",
    ],
)
