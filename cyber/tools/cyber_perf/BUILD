# The analyser: the program cyber_perf, and the tests that run it as a user does.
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
    deps = ["//cyber/tools/cyber_perf/cli"],
)

sh_test(
    name = "cyber_perf_test",
    size = "medium",
    srcs = ["cyber_perf_test.sh"],
    args = ["$(location :cyber_perf)"],
    data = [
        ":cyber_perf",
        "//cyber/tools/cyber_perf/compare:sample_budget.txt",
        "//cyber/tools/cyber_perf/testdata:traces",
        "//cyber/tools/cyber_perf/testing:test_support.sh",
    ],
)

sh_test(
    name = "stored_files_test",
    size = "small",
    srcs = ["stored_files_test.sh"],
    args = ["$(location :cyber_perf)"],
    data = [
        ":cyber_perf",
        "//cyber/tools/cyber_perf/compare:sample_budget.txt",
        "//cyber/tools/cyber_perf/testdata:traces",
        "//cyber/tools/cyber_perf/testing:test_support.sh",
    ],
)

[sh_test(
    name = name,
    size = "small",
    srcs = ["live_test.sh"],
    args = [
        "$(location :cyber_perf)",
        "$(location //cyber/tools/cyber_perf/testing:recording_program)",
        format,
    ],
    data = [
        ":cyber_perf",
        "//cyber/tools/cyber_perf/testing:recording_program",
        "//cyber/tools/cyber_perf/testing:test_support.sh",
    ],
) for name, format in [
    ("live_test", "TEXT"),
    ("live_compact_test", "COMPACT"),
]]
