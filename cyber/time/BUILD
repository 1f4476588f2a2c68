package(default_visibility = ["//visibility:public"])

cc_library(
    name = "duration",
    srcs = ["duration.cc"],
    hdrs = [
        "duration.h",
        "saturate.h",
    ],
    deps = [":load_check"],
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
    name = "load_check",
    srcs = [
        "load_check.cc",
        "loaded_object.cc",
    ],
    hdrs = [
        "load_check.h",
        "loaded_object.h",
    ],
    visibility = ["//visibility:private"],
    deps = [":report_to_stderr"],
    alwayslink = True,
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
        ":watched_thread",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "wakeup_test",
    size = "small",
    srcs = ["wakeup_test.cc"],
    tags = ["threaded"],
    deps = [
        ":time",
        ":wakeup",
        ":watched_thread",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "rate_test",
    size = "small",
    srcs = ["rate_test.cc"],
    tags = ["threaded"],
    deps = [
        ":clock",
        ":fake_source",
        ":rate",
        ":watched_thread",
        "//cyber:state",
        "//cyber/testing:eventually",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_library(
    name = "fake_source",
    testonly = True,
    hdrs = ["testing/fake_source.h"],
    visibility = ["//visibility:private"],
    deps = [":time_source"],
)

cc_library(
    name = "watched_thread",
    testonly = True,
    srcs = ["testing/watched_thread.cc"],
    hdrs = ["testing/watched_thread.h"],
    visibility = ["//cyber:__subpackages__"],
    deps = [
        "//cyber/testing:eventually",
        "//cyber/testing:file_contents",
    ],
)

filegroup(
    name = "files",
    srcs = glob(["**"]),
    visibility = ["//tools:__subpackages__"],
)
