load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Puts the clocks of several machines onto one timeline.
analyser_folder(
    name = "clocks",
    test_deps = [
        "//cyber/tools/cyber_perf/testing:test_network",
        "//cyber/tools/cyber_perf/testing:test_report",
    ],
    uses = ["trace"],
)
