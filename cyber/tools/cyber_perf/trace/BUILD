load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

cc_library(
    name = "event",
    hdrs = ["event.h"],
)

cc_library(
    name = "text",
    srcs = ["text.cc"],
    hdrs = ["text.h"],
)
