load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# Facts to CSV and to Perfetto's format.
analyser_folder(
    name = "export",
    deps = [
        ":perfetto_cc_proto",
        "//cyber/event:part_info",
        "//cyber/time",
    ],
    test_deps = [
        "//cyber/tools/cyber_perf/testing:test_network",
        "//cyber/tools/cyber_perf/testing:test_report",
    ],
    uses = ["report"],
)

proto_library(
    name = "perfetto_proto",
    srcs = ["perfetto.proto"],
)

cc_proto_library(
    name = "perfetto_cc_proto",
    deps = [":perfetto_proto"],
)
