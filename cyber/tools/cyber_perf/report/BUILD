load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Figures to the Report message, with its findings and warnings.
analyser_folder(
    name = "report",
    data = ["//cyber/tools/cyber_perf/testdata:traces"],
    deps = [
        ":report_cc_proto",
        "//cyber/event:recovery",
    ],
    exclude = ["*_fuzz_test.cc"],
    test_deps = ["//cyber/tools/cyber_perf/testing:test_report"],
    uses = [
        "clocks",
        "explain",
        "figures",
    ],
)

proto_library(
    name = "report_proto",
    srcs = ["report.proto"],
    visibility = ["//cyber/tools/cyber_perf/analysis:__pkg__"],
)

cc_proto_library(
    name = "report_cc_proto",
    deps = [":report_proto"],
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
        "//cyber/testing:file_contents",
        "//cyber/tools/cyber_perf/convert",
        "//cyber/tools/cyber_perf/html",
        "//cyber/tools/cyber_perf/testing:test_trace",
    ],
)
