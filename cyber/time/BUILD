package(default_visibility = ["//visibility:public"])

cc_library(
    name = "duration",
    srcs = ["duration.cc"],
    hdrs = [
        "duration.h",
        "saturate.h",
    ],
)

cc_library(
    name = "time",
    srcs = ["time.cc"],
    hdrs = ["time.h"],
    deps = [":duration"],
)

cc_library(
    name = "rate",
    srcs = ["rate.cc"],
    hdrs = ["rate.h"],
    deps = [
        ":clock",
        ":clock_source",
        ":duration",
        ":logging",
        ":schedule",
        ":time",
        ":time_source",
        "//cyber/base:macros",
        "//cyber/common:log",
    ],
)

cc_library(
    name = "clock",
    srcs = ["clock.cc"],
    hdrs = ["clock.h"],
    deps = [
        ":logging",
        ":settable_clock",
        ":time",
        "//cyber/common:global_data",
        "//cyber/common:log",
        "//cyber/common:macros",
        "//cyber/common:util",
        "//cyber/proto:run_mode_conf_cc_proto",
    ],
)

cc_library(
    name = "settable_clock",
    srcs = ["settable_clock.cc"],
    hdrs = [
        "clock_jump.h",
        "settable_clock.h",
    ],
    visibility = ["//cyber/timer:__pkg__"],
    deps = [
        ":logging",
        ":time",
        ":time_source",
        ":wakeup",
        "//cyber:state",
        "//cyber/proto:run_mode_conf_cc_proto",
    ],
)

cc_library(
    name = "clock_source",
    srcs = ["clock_source.cc"],
    hdrs = ["clock_source.h"],
    visibility = ["//cyber/timer:__pkg__"],
    deps = [
        ":settable_clock",
        ":time_source",
        ":wakeup",
        "//cyber:state",
    ],
)

cc_library(
    name = "time_source",
    srcs = ["time_source.cc"],
    hdrs = ["time_source.h"],
    visibility = ["//cyber/timer:__pkg__"],
    deps = [":time"],
)

cc_library(
    name = "schedule",
    srcs = ["schedule.cc"],
    hdrs = ["schedule.h"],
    visibility = ["//cyber/timer:__pkg__"],
    deps = [
        ":time",
        ":time_source",
    ],
)

cc_library(
    name = "logging",
    srcs = ["logging.cc"],
    hdrs = ["logging.h"],
    visibility = ["//cyber/timer:__pkg__"],
    deps = [
        ":report_to_stderr",
        ":time",
        "//cyber:state",
        "//cyber/common:log",
    ],
)

cc_library(
    name = "wakeup",
    srcs = ["wakeup.cc"],
    hdrs = ["wakeup.h"],
    visibility = [
        "//cyber/event:__pkg__",
        "//cyber/timer:__pkg__",
    ],
)

cc_library(
    name = "report_to_stderr",
    srcs = ["report_to_stderr.cc"],
    hdrs = ["report_to_stderr.h"],
    visibility = [
        "//cyber/event:__pkg__",
        "//cyber/timer:__pkg__",
    ],
)

cc_test(
    name = "time_test",
    size = "small",
    srcs = ["time_test.cc"],
    tags = ["threaded"],
    deps = [
        ":duration",
        ":time",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_library(
    name = "test_support",
    testonly = True,
    hdrs = [
        "eventually.h",
        "fake_source.h",
    ],
    visibility = [
        "//cyber/task:__pkg__",
        "//cyber/timer:__pkg__",
    ],
    deps = [":time_source"],
)

cc_test(
    name = "rate_test",
    size = "small",
    srcs = ["rate_test.cc"],
    tags = ["threaded"],
    deps = [
        ":clock",
        ":rate",
        ":test_support",
        "//cyber:state",
        "@com_google_googletest//:gtest_main",
    ],
)

filegroup(
    name = "files",
    srcs = glob(["*"]),
    visibility = ["//tools:__subpackages__"],
)
