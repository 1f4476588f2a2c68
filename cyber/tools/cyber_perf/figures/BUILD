# Facts to the statistics of channels, tasks and chains.
cc_library(
    name = "figures",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
    deps = ["//cyber/tools/cyber_perf/pairing"],
)

cc_test(
    name = "figures_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = ["//cyber/tools/cyber_perf/testing:test_report"],
)
