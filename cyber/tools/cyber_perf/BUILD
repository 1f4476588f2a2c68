exports_files(["version.h"])

cc_library(
    name = "version",
    hdrs = ["version.h"],
    visibility = [":__subpackages__"],
)

cc_binary(
    name = "cyber_perf",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = ["//cyber/tools/cyber_perf/cli:commands"],
)

sh_test(
    name = "cyber_perf_test",
    size = "small",
    srcs = ["cyber_perf_test.sh"],
    args = ["$(location :cyber_perf)"],
    data = [
        "test_support.sh",
        ":cyber_perf",
        "//cyber/tools/cyber_perf/testdata:traces",
    ],
)

cc_binary(
    name = "recording_program",
    testonly = True,
    srcs = ["recording_program.cc"],
    deps = [
        "//cyber/common:global_data",
        "//cyber/event:perf_event_cache",
        "//cyber/event:perf_span",
    ],
)

sh_test(
    name = "live_test",
    size = "small",
    srcs = ["live_test.sh"],
    args = [
        "$(location :cyber_perf)",
        "$(location :recording_program)",
    ],
    data = [
        "test_support.sh",
        ":cyber_perf",
        ":recording_program",
    ],
)
