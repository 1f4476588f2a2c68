package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

# Figures to the Report message, with its findings and warnings.
cc_library(
    name = "report",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        ":report_cc_proto",
        "//cyber/event:recovery",
        "//cyber/tools/cyber_perf/figures",
    ],
)

proto_library(
    name = "report_proto",
    srcs = ["report.proto"],
)

cc_proto_library(
    name = "report_cc_proto",
    deps = [":report_proto"],
)

cc_test(
    name = "report_test",
    size = "small",
    srcs = glob(
        ["*_test.cc"],
        exclude = ["*_fuzz_test.cc"],
    ),
    data = ["//cyber/tools/cyber_perf/testdata:traces"],
    deps = ["//cyber/tools/cyber_perf/testing:test_report"],
)

# For tools/fuzz.
cc_binary(
    name = "analyze_fuzz_test",
    testonly = True,
    srcs = ["analyze_fuzz_test.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [
        ":report",
        "//cyber/tools/cyber_perf/testing:test_trace",
    ],
)
