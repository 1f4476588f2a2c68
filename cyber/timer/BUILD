package(default_visibility = ["//visibility:public"])

cc_library(
    name = "timer",
    srcs = ["timer.cc"],
    hdrs = ["timer.h"],
    deps = [
        ":timer_manager",
        ":timer_stats",
        ":timer_trace",
        ":timing_wheel",
        "//cyber/common:global_data",
        "//cyber/time:logging",
        "//cyber/time:rate",
    ],
)

cc_library(
    name = "timing_wheel",
    srcs = [
        "prepare_process.cc",
        "timing_wheel.cc",
    ],
    hdrs = [
        "prepare_process.h",
        "timing_wheel.h",
    ],
    deps = [
        ":timer_bucket",
        ":timer_host",
        ":timer_manager",
        "//cyber/common:log",
        "//cyber/common:macros",
        "//cyber/event:perf_event_cache",
        "//cyber/task",
        "//cyber/time",
        "//cyber/time:duration",
        "//cyber/time:rate",
    ],
)

cc_library(
    name = "timer_bucket",
    srcs = ["timer_bucket.cc"],
    hdrs = ["timer_bucket.h"],
    deps = [":timer_task"],
)

cc_library(
    name = "timer_task",
    hdrs = ["timer_task.h"],
    deps = [
        "//cyber/time",
        "//cyber/time:schedule",
    ],
)

cc_library(
    name = "timer_stats",
    hdrs = ["timer_stats.h"],
    visibility = ["//visibility:private"],
    deps = ["//cyber/time:schedule"],
)

cc_library(
    name = "timer_manager",
    srcs = [
        "async_probe.cc",
        "async_probe.h",
        "post_or_else.h",
        "timer_manager.cc",
    ],
    hdrs = ["timer_manager.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":timer_host",
        ":timer_queue",
        ":timer_stats",
        ":timer_task",
        ":timer_trace",
        "//cyber:state",
        "//cyber/event:perf_flow",
        "//cyber/time",
        "//cyber/time:logging",
        "//cyber/time:report_to_stderr",
        "//cyber/time:wakeup",
    ],
)

cc_library(
    name = "timer_queue",
    srcs = ["timer_queue.cc"],
    hdrs = ["timer_queue.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":timer_bucket",
        ":timer_task",
        "//cyber/time:time_source",
    ],
)

cc_library(
    name = "timer_host",
    srcs = [
        "timer_host.cc",
        "timerfd_alarm.cc",
        "timerfd_alarm.h",
    ],
    hdrs = ["timer_host.h"],
    visibility = ["//visibility:private"],
    deps = [
        "//cyber:state",
        "//cyber/common:global_data",
        "//cyber/task",
        "//cyber/time",
        "//cyber/time:clock",
        "//cyber/time:clock_source",
        "//cyber/time:report_to_stderr",
        "//cyber/time:time_source",
    ],
)

cc_library(
    name = "timer_trace",
    srcs = ["timer_trace.cc"],
    hdrs = ["timer_trace.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":timer_task",
        "//cyber/common:global_data",
        "//cyber/event:event",
        "//cyber/event:perf_event_cache",
        "//cyber/event:perf_span",
        "//cyber/time",
    ],
)

cc_test(
    name = "timer_test",
    size = "small",
    srcs = ["timer_test.cc"],
    tags = ["threaded"],
    deps = [
        ":timer",
        "//cyber:state",
        "//cyber/common:global_data",
        "//cyber/task",
        "//cyber/testing:eventually",
        "//cyber/testing:subprocess",
        "//cyber/time:clock",
        "//cyber/time:watched_thread",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "timer_flow_test",
    size = "small",
    srcs = ["timer_flow_test.cc"],
    tags = ["threaded"],
    deps = [
        ":timer",
        "//cyber/event:perf_flow",
        "//cyber/event:program_fixture",
        "//cyber/task",
        "//cyber/testing:eventually",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "timer_manager_test",
    size = "small",
    srcs = ["timer_manager_test.cc"],
    tags = ["threaded"],
    deps = [
        ":fake_host",
        ":timer_manager",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "clock_step_test",
    size = "small",
    srcs = ["clock_step_test.cc"],
    deps = [
        ":timer",
        "//cyber/event:perf_event_cache",
        "//cyber/event:trace_reader",
        "//cyber/testing:eventually",
        "//cyber/testing:file_contents",
        "//cyber/testing:temporary_directory",
        "@com_google_googletest//:gtest",
    ],
)

cc_test(
    name = "timerfd_failure_test",
    size = "small",
    srcs = ["timerfd_failure_test.cc"],
    tags = ["threaded"],
    deps = [
        ":timer",
        "//cyber/testing:eventually",
        "//cyber/testing:file_contents",
        "//cyber/testing:subprocess",
        "//cyber/testing:temporary_directory",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_library(
    name = "fake_host",
    testonly = True,
    hdrs = ["testing/fake_host.h"],
    visibility = ["//visibility:private"],
    deps = [":timer_host"],
)

filegroup(
    name = "files",
    srcs = glob(["**"]),
    visibility = ["//tools:__subpackages__"],
)
