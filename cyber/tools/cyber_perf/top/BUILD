load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# The live view of a directory whose traces are still being written.
analyser_folder(
    name = "top",
    deps = ["//cyber/time"],
    test_deps = [
        "//cyber/tools/cyber_perf/testing:test_network",
        "//cyber/tools/cyber_perf/testing:test_report",
    ],
    uses = [
        "render",
        "report",
    ],
)
