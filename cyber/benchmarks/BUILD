cc_library(
    name = "harness",
    srcs = ["harness.cc"],
    hdrs = ["harness.h"],
    visibility = [":__subpackages__"],
    deps = ["@com_github_gflags_gflags//:gflags"],
)
