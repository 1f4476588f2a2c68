load("@rules_cc//cc:defs.bzl", "cc_library", "cc_proto_library")
load("@rules_proto//proto:defs.bzl", "proto_library")

package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

proto_library(
    name = "report_proto",
    srcs = ["report.proto"],
)

cc_proto_library(
    name = "report_cc_proto",
    visibility = ["//visibility:public"],
    deps = [":report_proto"],
)

cc_library(
    name = "options",
    hdrs = ["options.h"],
)

cc_library(
    name = "observer",
    hdrs = ["observer.h"],
    deps = [
        ":report_cc_proto",
        "//cyber/tools/cyber_perf/trace:event",
    ],
)

cc_library(
    name = "analyze",
    hdrs = ["analyze.h"],
    deps = [
        ":options",
        ":report_cc_proto",
    ],
)

cc_library(
    name = "follower",
    hdrs = ["follower.h"],
    deps = [
        ":options",
        ":report_cc_proto",
    ],
)
