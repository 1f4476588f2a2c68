# Events to facts: messages, runs, links and blind spans.
cc_library(
    name = "pairing",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
    deps = [
        "//cyber/tools/cyber_perf/trace",
        "@com_google_absl//absl/container:flat_hash_map",
    ],
)

cc_test(
    name = "pairing_test",
    size = "small",
    srcs = glob(["*_test.cc"]),
    deps = ["//cyber/tools/cyber_perf/testing:test_report"],
)
