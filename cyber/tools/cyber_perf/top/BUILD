# The live view of a directory whose traces are still being written.
cc_library(
    name = "top",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
    deps = [
        "//cyber/time",
        "//cyber/time:duration",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/render:table",
        "//cyber/tools/cyber_perf/report",
    ],
)

cc_test(
    name = "snapshot_test",
    size = "small",
    srcs = ["snapshot_test.cc"],
    deps = [
        ":top",
        "@com_google_googletest//:gtest_main",
    ],
)
