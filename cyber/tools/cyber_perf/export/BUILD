# Facts to CSV and to Perfetto's format.
cc_library(
    name = "export",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
    deps = [
        ":perfetto_cc_proto",
        "//cyber/tools/cyber_perf/report",
    ],
)

proto_library(
    name = "perfetto_proto",
    srcs = ["perfetto.proto"],
)

cc_proto_library(
    name = "perfetto_cc_proto",
    deps = [":perfetto_proto"],
)

cc_test(
    name = "export_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":export",
        "//cyber/tools/cyber_perf/testing:test_report",
    ],
)
