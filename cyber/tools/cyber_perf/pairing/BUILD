load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Events to facts: messages, runs, links and blind spans.
analyser_folder(
    name = "pairing",
    test_deps = ["//cyber/tools/cyber_perf/testing:test_report"],
    uses = ["trace"],
)
