load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Compares a report with a budget (check) or with another report (diff).
analyser_folder(
    name = "compare",
    deps = [
        ":budget_cc_proto",
        "//cyber/common:text_format_error",
        "//cyber/time:duration",
    ],
    test_deps = [
        "//cyber/tools/cyber_perf/testing:test_network",
        "//cyber/tools/cyber_perf/testing:test_report",
    ],
    uses = [
        "render",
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
