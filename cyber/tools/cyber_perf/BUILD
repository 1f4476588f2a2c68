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
        ":cyber_perf",
        "//cyber/tools/cyber_perf/testing:test_support.sh",
        "//cyber/tools/cyber_perf/testdata:traces",
    ],
)

sh_test(
    name = "live_test",
    size = "small",
    srcs = ["live_test.sh"],
    args = [
        "$(location :cyber_perf)",
        "$(location //cyber/tools/cyber_perf/testing:recording_program)",
    ],
    data = [
        ":cyber_perf",
        "//cyber/tools/cyber_perf/testing:test_support.sh",
        "//cyber/tools/cyber_perf/testing:recording_program",
    ],
)
