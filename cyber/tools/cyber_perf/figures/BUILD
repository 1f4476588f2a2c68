load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Facts to the statistics of channels, tasks and chains.
analyser_folder(
    name = "figures",
    test_deps = ["//cyber/tools/cyber_perf/testing:test_report"],
    uses = ["pairing"],
)
