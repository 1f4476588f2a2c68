# Files, through their decoders, to one timeline of events.
cc_library(
    name = "trace",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
    deps = [
        "//cyber/event",
        "//cyber/proto:perf_conf_cc_proto",
        "//cyber/tools/cyber_perf/base",
        "@com_google_absl//absl/container:flat_hash_map",
        "@com_google_protobuf//:protobuf",
    ],
)

cc_test(
    name = "trace_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    tags = ["threaded"],
    deps = [
        ":trace",
        "//cyber/tools/cyber_perf/testing:test_trace",
        "@com_google_googletest//:gtest_main",
    ],
)
