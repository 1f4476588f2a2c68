load("//cyber/tools/cyber_perf:folder.bzl", "analyser_folder")

# The command line: its flags, its help, and the commands that it runs.
analyser_folder(
    name = "cli",
    deps = [
        "//cyber/event:recovery",
        "//cyber/tools/cyber_perf:version",
        "@com_github_gflags_gflags//:gflags",
    ],
    uses = [
        "compare",
        "convert",
        "export",
        "html",
        "render",
        "top",
    ],
)
