load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# The live view of a directory whose traces are still being written.
analyser_folder(
    name = "top",
    deps = ["//cyber/time"],
    uses = [
        "render:table",
        "report",
    ],
)
