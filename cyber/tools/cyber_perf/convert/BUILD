load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Trace files of one format to the other.
analyser_folder(
    name = "convert",
    data = [
        "//cyber/tools/cyber_perf/testdata:compact_usages",
        "//cyber/tools/cyber_perf/testdata:compact_version_1",
        "//cyber/tools/cyber_perf/testdata:traces",
    ],
    deps = ["//cyber/event:compact_encoder"],
    test_deps = [
        "//cyber/testing:file_contents",
        "//cyber/tools/cyber_perf/testing:test_reading",
        "//cyber/tools/cyber_perf/testing:test_report",
    ],
    uses = ["trace"],
)
