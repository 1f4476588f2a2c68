# Compares a report with a budget (check) or with another report (diff).
cc_library(
    name = "compare",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
    deps = [
        ":budget_cc_proto",
        "//cyber/time:duration",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/render:table",
        "//cyber/tools/cyber_perf/report:report_cc_proto",
        "@com_google_protobuf//:protobuf",
    ],
)

exports_files(["sample_budget.txt"])

proto_library(
    name = "budget_proto",
    srcs = ["budget.proto"],
)

cc_proto_library(
    name = "budget_cc_proto",
    deps = [":budget_proto"],
)

cc_test(
    name = "check_test",
    size = "small",
    srcs = ["check_test.cc"],
    deps = [
        ":compare",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "diff_test",
    size = "small",
    srcs = ["diff_test.cc"],
    deps = [
        ":compare",
        "@com_google_googletest//:gtest_main",
    ],
)
