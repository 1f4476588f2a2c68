# The command line: its flags, its help, and the commands that it runs.
cc_library(
    name = "cli",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
    deps = [
        "//cyber/event:recovery",
        "//cyber/time:duration",
        "//cyber/tools/cyber_perf:version",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/compare",
        "//cyber/tools/cyber_perf/export",
        "//cyber/tools/cyber_perf/html",
        "//cyber/tools/cyber_perf/render",
        "//cyber/tools/cyber_perf/render:table",
        "//cyber/tools/cyber_perf/report",
        "//cyber/tools/cyber_perf/top",
        "@com_github_gflags_gflags//:gflags",
        "@com_google_protobuf//:protobuf",
    ],
)
