load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Facts to the slowest messages and runs, each with its steps and its cause.
analyser_folder(
    name = "explain",
    test_deps = ["//cyber/tools/cyber_perf/testing:test_report"],
    uses = ["pairing"],
)
