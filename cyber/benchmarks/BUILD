cc_library(
    name = "harness",
    srcs = ["harness.cc"],
    hdrs = ["harness.h"],
    visibility = [
        ":__subpackages__",
        "//cyber/faults:__pkg__",
    ],
    deps = [
        "//cyber/tools/cyber_perf/render:table",
        "@com_github_gflags_gflags//:gflags",
    ],
)

cc_library(
    name = "command",
    srcs = ["command.cc"],
    hdrs = ["command.h"],
    tags = ["manual"],
    visibility = [":__subpackages__"],
    deps = [
        ":harness",
        "//cyber/testing:subprocess",
    ],
)
