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
        ":fork_scheduler",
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
        ":stall_watch",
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
    name = "stall_watch",
    srcs = ["stall_watch.cc"],
    hdrs = ["stall_watch.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":timer_queue",
        ":timer_task",
        ":timer_trace",
        "//cyber/time",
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
        "futex_alarm.cc",
        "futex_alarm.h",
        "timer_host.cc",
    ],
    hdrs = ["timer_host.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":fork_scheduler",
        "//cyber/common:global_data",
        "//cyber/event:daemon_mark",
        "//cyber/event:own_thread",
        "//cyber/task",
        "//cyber/time",
        "//cyber/time:clock",
        "//cyber/time:clock_source",
        "//cyber/time:time_source",
        "//cyber/time:wakeup",
    ],
)

cc_library(
    name = "fork_scheduler",
    srcs = ["fork_scheduler.cc"],
    hdrs = ["fork_scheduler.h"],
    visibility = ["//visibility:private"],
    deps = [
        "//cyber:state",
        "//cyber/event:own_thread",
        "//cyber/task",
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
    name = "stall_watch_test",
    size = "small",
    srcs = ["stall_watch_test.cc"],
    tags = ["threaded"],
    deps = [
        ":fake_host",
        ":timer",
        ":timer_manager",
        "//cyber/event:program_fixture",
        "//cyber/testing:eventually",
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
    name = "timer_resources_test",
    size = "small",
    srcs = ["timer_resources_test.cc"],
    tags = ["threaded"],
    deps = [
        ":timer",
        "//cyber/event:program_fixture",
        "//cyber/testing:eventually",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "thread_scheduling_test",
    size = "small",
    srcs = ["thread_scheduling_test.cc"],
    tags = [
        "no-sandbox",  # The sandbox takes away real-time priorities.
        "threaded",
    ],
    deps = [
        ":own_threads",
        ":timing_wheel",
        "//cyber/event:own_thread",
        "//cyber/event:program_fixture",
        "//cyber/task",
        "//cyber/testing:eventually",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "process_end_test",
    size = "small",
    srcs = ["process_end_test.cc"],
    tags = ["threaded"],
    deps = [
        ":own_threads",
        "//cyber/event:program_fixture",
        "//cyber/task",
        "@com_google_googletest//:gtest",
    ],
)

cc_library(
    name = "own_threads",
    testonly = True,
    hdrs = ["testing/own_threads.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":timer",
        "//cyber/event:program_fixture",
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
