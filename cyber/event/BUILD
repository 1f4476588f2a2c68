cc_library(
    name = "perf_event",
    srcs = ["perf_event.cc"],
    hdrs = ["perf_event.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":event",
        ":line_format",
        "//cyber/common:global_data",
        "//cyber/common:macros",
    ],
)

cc_library(
    name = "perf_event_cache",
    srcs = ["perf_event_cache.cc"],
    hdrs = ["perf_event_cache.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":perf_event",
        ":perf_settings",
        ":posix_file",
        ":process_recorder",
        ":this_process",
        "//cyber:state",
        "//cyber/base:bounded_queue",
        "//cyber/common:global_data",
        "//cyber/common:log",
        "//cyber/common:macros",
        "//cyber/proto:perf_conf_cc_proto",
        "//cyber/time",
    ],
)

cc_library(
    name = "perf_span",
    hdrs = ["perf_span.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":perf_event_cache",
        "//cyber/common:global_data",
        "//cyber/common:util",
    ],
)

cc_library(
    name = "recovery",
    srcs = ["recovery.cc"],
    hdrs = ["recovery.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":drain",
        ":journal",
        ":part_files",
        ":pool_check",
        ":pool_memory",
        ":posix_file",
        ":trace_writer",
    ],
)

# The recorder's parts. All but perf_settings need only the standard library.

cc_library(
    name = "event",
    hdrs = ["format/event.h"],
    visibility = ["//cyber:__subpackages__"],
)

cc_library(
    name = "background_thread",
    srcs = ["background_thread.cc"],
    hdrs = ["background_thread.h"],
    linkopts = ["-pthread"],
    deps = [":doorbell"],
)

cc_library(
    name = "chunk_pool",
    srcs = ["chunk_pool.cc"],
    hdrs = ["chunk_pool.h"],
    deps = [
        ":chunk_stack",
        ":doorbell",
        ":pool_layout",
    ],
)

cc_library(
    name = "chunk_stack",
    hdrs = ["chunk_stack.h"],
    deps = [":pool_layout"],
)

cc_library(
    name = "doorbell",
    srcs = ["doorbell.cc"],
    hdrs = ["doorbell.h"],
)

cc_library(
    name = "drain",
    srcs = ["drain.cc"],
    hdrs = ["drain.h"],
    deps = [
        ":chunk_pool",
        ":journal",
        ":lane_merger",
        ":line_format",
        ":pool_layout",
        ":timeline",
    ],
)

cc_library(
    name = "janitor",
    srcs = ["janitor.cc"],
    hdrs = ["janitor.h"],
    deps = [
        ":background_thread",
        ":doorbell",
        ":part_info",
        ":posix_file",
        ":recovery",
        ":retention",
    ],
)

cc_library(
    name = "journal",
    srcs = ["journal.cc"],
    hdrs = ["journal.h"],
    deps = [":pool_layout"],
)

cc_library(
    name = "lane_merger",
    srcs = ["lane_merger.cc"],
    hdrs = ["lane_merger.h"],
    deps = [
        ":journal",
        ":pool_layout",
    ],
)

cc_library(
    name = "line_format",
    srcs = ["line_format.cc"],
    hdrs = ["line_format.h"],
)

cc_library(
    name = "name_table",
    srcs = ["name_table.cc"],
    hdrs = ["name_table.h"],
    deps = [
        ":line_format",
        ":pool_layout",
    ],
)

cc_library(
    name = "part_files",
    srcs = ["part_files.cc"],
    hdrs = ["part_files.h"],
    deps = [
        ":line_format",
        ":part_info",
        ":posix_file",
    ],
)

cc_library(
    name = "part_info",
    srcs = ["part_info.cc"],
    hdrs = ["part_info.h"],
    deps = [":line_format"],
)

cc_library(
    name = "perf_settings",
    srcs = ["perf_settings.cc"],
    hdrs = ["perf_settings.h"],
    deps = [
        ":recorder",
        "//cyber/proto:perf_conf_cc_proto",
    ],
)

cc_library(
    name = "pool_check",
    srcs = ["pool_check.cc"],
    hdrs = ["pool_check.h"],
    deps = [
        ":journal",
        ":pool_layout",
    ],
)

cc_library(
    name = "pool_layout",
    hdrs = ["pool_layout.h"],
    deps = [
        ":line_format",
        ":part_info",
        ":timeline",
    ],
)

cc_library(
    name = "pool_memory",
    srcs = ["pool_memory.cc"],
    hdrs = ["pool_memory.h"],
    deps = [
        ":part_info",
        ":pool_layout",
        ":posix_file",
    ],
)

cc_library(
    name = "posix_file",
    srcs = ["posix_file.cc"],
    hdrs = ["posix_file.h"],
    deps = [":line_format"],
)

cc_library(
    name = "process_recorder",
    srcs = ["process_recorder.cc"],
    hdrs = ["process_recorder.h"],
    linkopts = ["-pthread"],
    deps = [
        ":posix_file",
        ":recorder",
        ":thread_writer",
        ":tick_clock",
    ],
)

cc_library(
    name = "recorder",
    srcs = ["recorder.cc"],
    hdrs = ["recorder.h"],
    deps = [
        ":background_thread",
        ":chunk_pool",
        ":doorbell",
        ":drain",
        ":janitor",
        ":journal",
        ":name_table",
        ":part_files",
        ":pool_memory",
        ":posix_file",
        ":retention",
        ":this_process",
        ":thread_writer",
        ":tick_clock",
        ":timeline",
        ":trace_writer",
    ],
)

cc_library(
    name = "retention",
    srcs = ["retention.cc"],
    hdrs = ["retention.h"],
    deps = [
        ":part_files",
        ":part_info",
        ":posix_file",
    ],
)

cc_library(
    name = "this_process",
    srcs = ["this_process.cc"],
    hdrs = ["this_process.h"],
    deps = [
        ":part_info",
        ":posix_file",
        ":tick_clock",
    ],
)

cc_library(
    name = "thread_writer",
    srcs = ["thread_writer.cc"],
    hdrs = ["thread_writer.h"],
    deps = [
        ":chunk_pool",
        ":line_format",
        ":name_table",
        ":pool_layout",
    ],
)

cc_library(
    name = "tick_clock",
    srcs = ["tick_clock.cc"],
    hdrs = ["tick_clock.h"],
)

cc_library(
    name = "timeline",
    srcs = ["timeline.cc"],
    hdrs = ["timeline.h"],
    deps = [":tick_clock"],
)

cc_library(
    name = "trace_writer",
    srcs = ["trace_writer.cc"],
    hdrs = ["trace_writer.h"],
    deps = [
        ":drain",
        ":journal",
        ":part_files",
        ":posix_file",
    ],
)

cc_library(
    name = "test_support",
    testonly = True,
    hdrs = ["test_support.h"],
    visibility = ["//cyber:__subpackages__"],
    deps = [
        ":posix_file",
        "//cyber/proto:perf_conf_cc_proto",
        "@com_google_googletest//:gtest",
        "@com_google_protobuf//:protobuf",
    ],
)

cc_test(
    name = "buffer_test",
    size = "small",
    srcs = ["buffer_test.cc"],
    linkopts = ["-pthread"],
    linkstatic = True,
    tags = [
        "portable",
        "threaded",
    ],
    deps = [
        ":chunk_pool",
        ":chunk_stack",
        ":drain",
        ":journal",
        ":line_format",
        ":name_table",
        ":thread_writer",
        ":tick_clock",
        ":timeline",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_library(
    name = "test_program",
    testonly = True,
    hdrs = ["test_program.h"],
    deps = [
        ":perf_event_cache",
        ":pool_memory",
        ":test_support",
    ],
)

cc_library(
    name = "test_crash",
    testonly = True,
    hdrs = ["test_crash.h"],
    data = glob(["testdata/format_1/*"]),
    deps = [
        ":part_info",
        ":recovery",
        ":test_support",
    ],
)

cc_test(
    name = "perf_event_cache_test",
    size = "small",
    srcs = ["perf_event_cache_test.cc"],
    tags = ["threaded"],
    deps = [
        ":perf_span",
        ":test_program",
        "//cyber:state",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "crash_and_fork_test",
    size = "small",
    srcs = ["crash_and_fork_test.cc"],
    tags = ["threaded"],
    deps = [
        ":recovery",
        ":test_program",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "recorder_test",
    size = "small",
    srcs = ["recorder_test.cc"],
    tags = ["threaded"],
    deps = [
        ":recorder",
        ":recovery",
        ":test_support",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "recovery_test",
    size = "small",
    srcs = ["recovery_test.cc"],
    tags = ["threaded"],
    deps = [
        ":pool_layout",
        ":test_crash",
        "@com_google_googletest//:gtest_main",
    ],
)

# For tools/fuzz.
cc_binary(
    name = "recovery_fuzz_test",
    testonly = True,
    srcs = ["recovery_fuzz_test.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [":test_crash"],
)

filegroup(
    name = "files",
    srcs = glob(["**"]),
    visibility = ["//tools:__subpackages__"],
)
