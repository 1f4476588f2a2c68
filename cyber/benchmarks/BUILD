cc_library(
    name = "harness",
    srcs = ["harness.cc"],
    hdrs = ["harness.h"],
    visibility = [
        ":__subpackages__",
        "//cyber/faults:__pkg__",
    ],
    deps = [
        ":harness_core",
        "//cyber/tools/cyber_perf/render:table",
        "@com_github_gflags_gflags//:gflags",
    ],
)

cc_library(
    name = "harness_core",
    srcs = ["harness_core.cc"],
    hdrs = ["harness_core.h"],
    visibility = [":__subpackages__"],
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

cc_library(
    name = "load",
    srcs = ["load.cc"],
    hdrs = ["load.h"],
    tags = ["manual"],
    visibility = [":__subpackages__"],
    deps = [
        ":command",
        ":harness",
        "//cyber/event:compact_encoder",
        "//cyber/event:perf_flow",
        "//cyber/testing:file_contents",
        "//cyber/testing:subprocess",
        "//cyber/time:rate",
    ],
)

cc_library(
    name = "lttng_session",
    srcs = ["lttng_session.cc"],
    hdrs = ["lttng_session.h"],
    tags = ["manual"],
    visibility = [":__subpackages__"],
    deps = [
        ":command",
        ":harness",
        "//cyber/testing:eventually",
        "//cyber/testing:subprocess",
        "//cyber/testing:temporary_directory",
        "//cyber/time:duration",
    ],
)
