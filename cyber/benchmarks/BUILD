cc_library(
    name = "harness",
    srcs = ["harness.cc"],
    hdrs = ["harness.h"],
    visibility = [
        ":__subpackages__",
        "//cyber/faults:__pkg__",
    ],
    deps = ["@com_github_gflags_gflags//:gflags"],
)
