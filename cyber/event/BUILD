# The recorder. Its folders are layers, and each uses only those before it:
#
#   format, os, clock, usage, buffer, output, recovery, runtime, the public headers
#
# The one exception is the public recovery.h, which belongs to the recovery layer.
#
# The installer reads this file to learn what a fork needs, so the subfolders
# have no BUILD file, and the libraries list their files and dependencies
# literally. Tests tagged "portable" also run on aarch64, and may use no library
# but GoogleTest. Tests tagged "threaded" also run under the sanitizers.

# ---- The public headers ----

cc_library(
    name = "perf_event",
    srcs = ["perf_event.cc"],
    hdrs = ["perf_event.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":event",
        ":text_encoder",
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
        ":inline_call",
        ":kernel_source",
        ":perf_event",
        ":perf_settings",
        ":this_process",
        ":this_thread",
        "//cyber:state",
        "//cyber/base:bounded_queue",
        "//cyber/common:global_data",
        "//cyber/common:log",
        "//cyber/common:macros",
        "//cyber/proto:perf_conf_cc_proto",
        "//cyber/time",
        "//cyber/time:report_to_stderr",
    ],
)

cc_library(
    name = "perf_flow",
    srcs = ["perf_flow.cc"],
    hdrs = ["perf_flow.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":perf_event_cache",
        ":perf_span",
        ":this_thread",
        ":work",
    ],
)

cc_library(
    name = "perf_span",
    srcs = ["perf_span.cc"],
    hdrs = ["perf_span.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":event",
        ":perf_event_cache",
        ":stretch",
        ":this_thread",
        "//cyber/base:macros",
        "//cyber/common:global_data",
        "//cyber/common:util",
    ],
)

# A fork gets this library only with `tools/install --instrument`, so no other
# library here may depend on it.
cc_library(
    name = "probes",
    srcs = [
        "probes/messages.cc",
        "probes/tasks.cc",
        "probes/transport.cc",
    ],
    hdrs = [
        "probes.h",
        "probes/messages.h",
        "probes/services.h",
        "probes/tasks.h",
        "probes/transport.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":perf_event_cache",
        ":perf_flow",
        ":perf_span",
        "//cyber/time",
    ],
)

cc_library(
    name = "recovery",
    srcs = ["recovery/recovery.cc"],
    hdrs = ["recovery.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":drain",
        ":journal",
        ":part_files",
        ":pool_check",
        ":pool_memory",
        ":posix_file",
        ":shared_space",
        ":trace_writer",
    ],
)

cc_test(
    name = "crash_and_fork_test",
    size = "small",
    srcs = ["crash_and_fork_test.cc"],
    tags = ["threaded"],
    deps = [
        ":helpers",
        ":perf_span",
        ":program_fixture",
        ":recovery",
        "//cyber/testing:eventually",
        "//cyber/testing:file_contents",
        "//cyber/testing:subprocess",
        "@com_google_googletest//:gtest_main",
    ],
)

# In Bazel's sandbox, there is no other user to become.
cc_test(
    name = "daemon_test",
    size = "small",
    srcs = ["daemon_test.cc"],
    tags = [
        "no-sandbox",
        "threaded",
    ],
    deps = [
        ":helpers",
        ":part_files",
        ":perf_span",
        ":program_fixture",
        ":recovery",
        "//cyber/testing:eventually",
        "//cyber/testing:file_contents",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "restart_test",
    size = "small",
    srcs = ["restart_test.cc"],
    tags = ["threaded"],
    deps = [
        ":helpers",
        ":program_fixture",
        ":recovery",
        "//cyber/testing:eventually",
        "//cyber/testing:file_contents",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "perf_event_cache_test",
    size = "small",
    srcs = ["perf_event_cache_test.cc"],
    tags = ["threaded"],
    deps = [
        ":allocation_count",
        ":helpers",
        ":perf_event_cache",
        ":perf_span",
        ":pool_memory",
        ":program_fixture",
        ":tick_clock",
        "//cyber:state",
        "//cyber/testing:eventually",
        "//cyber/testing:file_contents",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "perf_flow_test",
    size = "small",
    srcs = ["perf_flow_test.cc"],
    tags = ["threaded"],
    deps = [
        ":allocation_count",
        ":perf_flow",
        ":program_fixture",
        ":recovery",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "perf_usage_test",
    size = "small",
    srcs = ["perf_usage_test.cc"],
    tags = ["threaded"],
    deps = [
        ":perf_flow",
        ":perf_span",
        ":program_fixture",
        "//cyber/testing:eventually",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "perf_event_test",
    size = "small",
    srcs = ["perf_event_test.cc"],
    tags = ["threaded"],
    deps = [
        ":perf_event",
        "@com_google_googletest//:gtest_main",
    ],
)

# ---- format/ ----

cc_library(
    name = "compact_encoder",
    srcs = [
        "format/compact_dictionary.cc",
        "format/compact_encoder.cc",
        "format/compact_fields.h",
        "format/compact_usages.cc",
    ],
    hdrs = [
        "format/compact_dictionary.h",
        "format/compact_encoder.h",
        "format/compact_usages.h",
        "format/index_table.h",
    ],
    visibility = ["//cyber:__subpackages__"],
    deps = [
        ":compact_frame",
        ":encoding",
        ":event",
        ":text",
    ],
)

cc_library(
    name = "compact_frame",
    srcs = [
        "format/compact_frame.cc",
        "format/crc32.cc",
    ],
    hdrs = [
        "format/compact_frame.h",
        "format/crc32.h",
        "format/wire_format.h",
    ],
    visibility = ["//cyber:__subpackages__"],
    deps = [":text"],
)

# Only readers use the generated code, so a fork does not get these two.
proto_library(
    name = "compact_trace_proto",
    srcs = ["format/compact_trace.proto"],
    visibility = ["//visibility:public"],
)

cc_proto_library(
    name = "compact_trace_cc_proto",
    visibility = ["//visibility:public"],
    deps = [":compact_trace_proto"],
)

cc_test(
    name = "compact_encoder_test",
    size = "small",
    srcs = ["format/compact_encoder_test.cc"],
    deps = [
        ":compact_encoder",
        ":compact_frame",
        ":compact_trace_cc_proto",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_library(
    name = "decimal",
    srcs = ["format/decimal.cc"],
    hdrs = ["format/decimal.h"],
)

cc_library(
    name = "encoding",
    hdrs = ["format/encoding.h"],
    visibility = ["//cyber:__subpackages__"],
    deps = [":text"],
)

cc_library(
    name = "event",
    hdrs = ["format/event.h"],
    visibility = ["//cyber:__subpackages__"],
)

cc_library(
    name = "file_format",
    srcs = ["format/file_format.cc"],
    hdrs = ["format/file_format.h"],
    visibility = ["//cyber:__subpackages__"],
    deps = [
        ":compact_encoder",
        ":text",
        ":text_encoder",
    ],
)

cc_library(
    name = "part_info",
    srcs = ["format/part_info.cc"],
    hdrs = ["format/part_info.h"],
    visibility = ["//cyber:__subpackages__"],
    deps = [":text"],
)

cc_library(
    name = "text",
    srcs = ["format/text.cc"],
    hdrs = ["format/text.h"],
)

cc_library(
    name = "text_encoder",
    srcs = ["format/text_encoder.cc"],
    hdrs = ["format/text_encoder.h"],
    visibility = ["//cyber:__subpackages__"],
    deps = [
        ":decimal",
        ":encoding",
        ":event",
        ":text",
    ],
)

cc_test(
    name = "format_test",
    size = "small",
    srcs = [
        "format/compact_frame_test.cc",
        "format/decimal_test.cc",
        "format/part_info_test.cc",
        "format/text_encoder_test.cc",
    ],
    linkopts = ["-pthread"],
    linkstatic = True,
    tags = [
        "portable",
        "threaded",
    ],
    deps = [
        ":compact_frame",
        ":decimal",
        ":helpers",
        ":part_info",
        ":text_encoder",
        "@com_google_googletest//:gtest_main",
    ],
)

# ---- os/ ----

cc_library(
    name = "background_thread",
    srcs = ["os/background_thread.cc"],
    hdrs = ["os/background_thread.h"],
    linkopts = ["-pthread"],
    deps = [
        ":daemon_mark",
        ":own_thread",
        "//cyber/time:wakeup",
    ],
)

cc_library(
    name = "daemon_mark",
    srcs = ["os/daemon_mark.cc"],
    hdrs = ["os/daemon_mark.h"],
    linkopts = ["-pthread"],
    visibility = ["//cyber:__subpackages__"],
    deps = [
        ":own_thread",
        "//cyber/time:report_to_stderr",
    ],
)

cc_library(
    name = "own_thread",
    srcs = ["os/own_thread.cc"],
    hdrs = ["os/own_thread.h"],
    linkopts = ["-pthread"],
    visibility = ["//cyber:__subpackages__"],
    deps = ["//cyber/time:report_to_stderr"],
)

cc_library(
    name = "thread_pointer",
    srcs = ["os/thread_pointer.cc"],
    hdrs = ["os/thread_pointer.h"],
    linkopts = ["-pthread"],
)

cc_test(
    name = "thread_pointer_test",
    size = "small",
    srcs = ["os/thread_pointer_test.cc"],
    linkopts = ["-pthread"],
    linkstatic = True,
    tags = [
        "portable",
        "threaded",
    ],
    deps = [
        ":thread_pointer",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_library(
    name = "descriptor",
    srcs = ["os/descriptor.cc"],
    hdrs = ["os/descriptor.h"],
    deps = [":errno_keeper"],
)

cc_test(
    name = "descriptor_test",
    size = "small",
    srcs = ["os/descriptor_test.cc"],
    deps = [
        ":descriptor",
        ":helpers",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_library(
    name = "errno_keeper",
    hdrs = ["os/errno_keeper.h"],
)

cc_library(
    name = "posix_file",
    srcs = ["os/posix_file.cc"],
    hdrs = ["os/posix_file.h"],
    deps = [
        ":descriptor",
        ":text",
    ],
)

cc_test(
    name = "posix_file_test",
    size = "small",
    srcs = ["os/posix_file_test.cc"],
    deps = [
        ":posix_file",
        "//cyber/testing:temporary_directory",
        "@com_google_googletest//:gtest_main",
    ],
)

# ---- clock/ ----

cc_library(
    name = "cycle_counter",
    hdrs = ["clock/cycle_counter.h"],
    visibility = ["//cyber:__subpackages__"],
)

cc_library(
    name = "tick_clock",
    srcs = ["clock/tick_clock.cc"],
    hdrs = ["clock/tick_clock.h"],
    deps = [":cycle_counter"],
)

cc_library(
    name = "tick_converter",
    srcs = ["clock/tick_converter.cc"],
    hdrs = ["clock/tick_converter.h"],
    deps = [":tick_clock"],
)

cc_test(
    name = "clock_test",
    size = "small",
    srcs = [
        "clock/tick_clock_test.cc",
        "clock/tick_converter_test.cc",
    ],
    linkopts = ["-pthread"],
    linkstatic = True,
    tags = [
        "portable",
        "threaded",
    ],
    deps = [
        ":tick_clock",
        ":tick_converter",
        "@com_google_googletest//:gtest_main",
    ],
)

# ---- usage/ ----

cc_library(
    name = "kernel_source",
    srcs = ["usage/kernel_source.cc"],
    hdrs = ["usage/kernel_source.h"],
    deps = [
        ":descriptor",
        ":errno_keeper",
        ":posix_file",
        ":thread_source",
        ":tick_clock",
    ],
)

cc_library(
    name = "stop_detector",
    srcs = ["usage/stop_detector.cc"],
    hdrs = ["usage/stop_detector.h"],
    deps = [":thread_source"],
)

cc_library(
    name = "stretch",
    hdrs = ["usage/stretch.h"],
    deps = [":event"],
)

cc_library(
    name = "thread_meter",
    srcs = ["usage/thread_meter.cc"],
    hdrs = ["usage/thread_meter.h"],
    deps = [
        ":stretch",
        ":thread_source",
    ],
)

cc_library(
    name = "thread_source",
    hdrs = ["usage/thread_source.h"],
    deps = [":event"],
)

cc_library(
    name = "thread_table",
    srcs = ["usage/thread_table.cc"],
    hdrs = ["usage/thread_table.h"],
    deps = [
        ":kernel_source",
        ":thread_source",
    ],
)

cc_test(
    name = "thread_table_test",
    size = "small",
    srcs = ["usage/thread_table_test.cc"],
    deps = [
        ":posix_file",
        ":thread_table",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "usage_test",
    size = "small",
    srcs = [
        "usage/stop_detector_test.cc",
        "usage/thread_meter_test.cc",
    ],
    linkopts = ["-pthread"],
    linkstatic = True,
    tags = [
        "portable",
        "threaded",
    ],
    deps = [
        ":fake_thread",
        ":stop_detector",
        ":thread_meter",
        "@com_google_googletest//:gtest_main",
    ],
)

# ---- buffer/ ----

cc_library(
    name = "chunk",
    hdrs = ["buffer/chunk.h"],
    deps = [
        ":event",
        ":stretch",
    ],
)

cc_library(
    name = "chunk_cursor",
    hdrs = ["buffer/chunk_cursor.h"],
    deps = [":chunk"],
)

cc_library(
    name = "chunk_pool",
    srcs = ["buffer/chunk_pool.cc"],
    hdrs = ["buffer/chunk_pool.h"],
    deps = [
        ":chunk_stack",
        ":pool_backing",
        ":pool_layout",
        "//cyber/time:wakeup",
    ],
)

cc_library(
    name = "chunk_stack",
    hdrs = ["buffer/chunk_stack.h"],
    deps = [":pool_layout"],
)

cc_library(
    name = "journal",
    srcs = ["buffer/journal.cc"],
    hdrs = ["buffer/journal.h"],
    deps = [":pool_layout"],
)

cc_library(
    name = "name_index",
    hdrs = ["buffer/name_index.h"],
    deps = [":chunk"],
)

cc_library(
    name = "name_table",
    srcs = ["buffer/name_table.cc"],
    hdrs = ["buffer/name_table.h"],
    deps = [
        ":encoding",
        ":name_index",
        ":pool_backing",
        ":pool_layout",
        ":text",
    ],
)

cc_library(
    name = "pause_log",
    srcs = ["buffer/pause_log.cc"],
    hdrs = ["buffer/pause_log.h"],
)

cc_library(
    name = "pool_backing",
    hdrs = ["buffer/pool_backing.h"],
)

cc_library(
    name = "pool_layout",
    hdrs = ["buffer/pool_layout.h"],
    deps = [
        ":chunk",
        ":event",
        ":file_format",
        ":part_info",
        ":pause_log",
        ":stretch",
        ":text",
        ":tick_converter",
    ],
)

cc_library(
    name = "pool_memory",
    srcs = ["buffer/pool_memory.cc"],
    hdrs = ["buffer/pool_memory.h"],
    deps = [
        ":part_info",
        ":pool_layout",
        ":posix_file",
    ],
)

cc_library(
    name = "shared_space",
    srcs = ["buffer/shared_space.cc"],
    hdrs = ["buffer/shared_space.h"],
    deps = [
        ":errno_keeper",
        ":pool_backing",
        ":pool_memory",
        ":posix_file",
    ],
)

cc_library(
    name = "thread_writer",
    srcs = ["buffer/thread_writer.cc"],
    hdrs = ["buffer/thread_writer.h"],
    deps = [
        ":chunk_cursor",
        ":chunk_pool",
        ":name_table",
        ":pool_layout",
        ":text",
        ":work",
    ],
)

cc_library(
    name = "work",
    hdrs = ["buffer/work.h"],
    deps = [
        ":event",
        ":stretch",
    ],
)

cc_test(
    name = "buffer_test",
    size = "small",
    srcs = [
        "buffer/chunk_pool_test.cc",
        "buffer/chunk_stack_test.cc",
        "buffer/journal_test.cc",
        "buffer/name_table_test.cc",
        "buffer/pause_log_test.cc",
        "buffer/thread_writer_test.cc",
    ],
    linkopts = ["-pthread"],
    linkstatic = True,
    tags = [
        "portable",
        "threaded",
    ],
    deps = [
        ":chunk_pool",
        ":chunk_stack",
        ":helpers",
        ":in_memory_recorder",
        ":journal",
        ":name_table",
        ":pause_log",
        ":thread_writer",
        "@com_google_googletest//:gtest_main",
    ],
)

# ---- output/ ----

cc_library(
    name = "batch_sink",
    hdrs = ["output/batch_sink.h"],
    deps = [":text"],
)

cc_library(
    name = "drain",
    srcs = ["output/drain.cc"],
    hdrs = ["output/drain.h"],
    deps = [
        ":batch_sink",
        ":chunk_pool",
        ":compact_encoder",
        ":encoding",
        ":file_format",
        ":journal",
        ":lane_merger",
        ":pool_layout",
        ":record_fields",
        ":stop_detector",
        ":text_encoder",
        ":tick_converter",
    ],
)

cc_library(
    name = "lane_merger",
    srcs = ["output/lane_merger.cc"],
    hdrs = ["output/lane_merger.h"],
    deps = [
        ":journal",
        ":pool_layout",
    ],
)

cc_library(
    name = "part_files",
    srcs = ["output/part_files.cc"],
    hdrs = ["output/part_files.h"],
    deps = [
        ":file_format",
        ":part_info",
        ":posix_file",
        ":text",
    ],
)

cc_library(
    name = "record_fields",
    hdrs = ["output/record_fields.h"],
    deps = [
        ":encoding",
        ":event",
        ":pool_layout",
    ],
)

cc_library(
    name = "retention",
    srcs = ["output/retention.cc"],
    hdrs = ["output/retention.h"],
    deps = [
        ":part_info",
        ":stored_parts",
    ],
)

cc_library(
    name = "stored_parts",
    srcs = ["output/stored_parts.cc"],
    hdrs = ["output/stored_parts.h"],
    deps = [
        ":part_files",
        ":part_info",
        ":posix_file",
    ],
)

cc_library(
    name = "trace_writer",
    srcs = ["output/trace_writer.cc"],
    hdrs = ["output/trace_writer.h"],
    deps = [
        ":batch_sink",
        ":file_format",
        ":journal",
        ":part_files",
        ":posix_file",
    ],
)

cc_test(
    name = "output_test",
    size = "small",
    srcs = ["output/drain_test.cc"],
    linkopts = ["-pthread"],
    linkstatic = True,
    tags = [
        "portable",
        "threaded",
    ],
    deps = [
        ":drain",
        ":helpers",
        ":in_memory_recorder",
        "@com_google_googletest//:gtest_main",
    ],
)

# ---- recovery/ ----

cc_library(
    name = "pool_check",
    srcs = ["recovery/pool_check.cc"],
    hdrs = ["recovery/pool_check.h"],
    deps = [
        ":journal",
        ":pool_layout",
    ],
)

cc_test(
    name = "recovery_test",
    size = "small",
    srcs = ["recovery/recovery_test.cc"],
    tags = ["threaded"],
    deps = [
        ":flow_crash",
        ":helpers",
        ":pool_layout",
        ":pool_memory",
        ":recovery",
        ":stored_crash",
        "//cyber/testing:file_contents",
        "//cyber/testing:temporary_directory",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_binary(
    name = "recovery_fuzz_test",
    testonly = True,
    srcs = ["recovery/recovery_fuzz_test.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [
        ":flow_crash",
        ":stored_crash",
    ],
)

# ---- runtime/ ----

cc_library(
    name = "maintenance_thread",
    srcs = ["runtime/maintenance_thread.cc"],
    hdrs = ["runtime/maintenance_thread.h"],
    deps = [
        ":background_thread",
        ":part_info",
        ":recovery",
        ":retention",
        "//cyber/time:report_to_stderr",
        "//cyber/time:wakeup",
    ],
)

cc_library(
    name = "perf_settings",
    srcs = ["runtime/perf_settings.cc"],
    hdrs = ["runtime/perf_settings.h"],
    deps = [
        ":recorder",
        "//cyber/proto:perf_conf_cc_proto",
    ],
)

cc_library(
    name = "process_recorder",
    srcs = ["runtime/process_recorder.cc"],
    hdrs = ["runtime/process_recorder.h"],
    linkopts = ["-pthread"],
    deps = [
        ":errno_keeper",
        ":posix_file",
        ":recorder",
        ":thread_writer",
        ":tick_clock",
    ],
)

cc_library(
    name = "recorder",
    srcs = ["runtime/recorder.cc"],
    hdrs = ["runtime/recorder.h"],
    deps = [
        ":background_thread",
        ":chunk_pool",
        ":drain",
        ":file_format",
        ":journal",
        ":maintenance_thread",
        ":name_table",
        ":part_files",
        ":pool_memory",
        ":posix_file",
        ":retention",
        ":shared_space",
        ":stop_detector",
        ":this_process",
        ":thread_table",
        ":thread_writer",
        ":tick_clock",
        ":tick_converter",
        ":trace_writer",
        "//cyber/time:report_to_stderr",
        "//cyber/time:wakeup",
    ],
)

cc_library(
    name = "recording_switch",
    srcs = ["runtime/recording_switch.cc"],
    hdrs = ["runtime/recording_switch.h"],
    deps = [
        ":pause_log",
        ":tick_clock",
    ],
)

cc_library(
    name = "this_process",
    srcs = ["runtime/this_process.cc"],
    hdrs = ["runtime/this_process.h"],
    deps = [
        ":part_info",
        ":posix_file",
        ":tick_clock",
    ],
)

cc_library(
    name = "inline_call",
    srcs = ["runtime/inline_call.cc"],
    hdrs = ["runtime/inline_call.h"],
    deps = [
        ":chunk_cursor",
        ":cycle_counter",
        ":name_index",
        ":thread_pointer",
    ],
)

cc_library(
    name = "this_thread",
    srcs = ["runtime/this_thread.cc"],
    hdrs = ["runtime/this_thread.h"],
    deps = [
        ":inline_call",
        ":process_recorder",
        ":recording_switch",
        ":thread_meter",
        ":thread_pointer",
        ":thread_table",
        ":thread_writer",
        ":tick_clock",
        ":work",
    ],
)

cc_test(
    name = "recorder_test",
    size = "small",
    srcs = ["runtime/recorder_test.cc"],
    tags = ["threaded"],
    deps = [
        ":helpers",
        ":recorder",
        ":recovery",
        ":trace_reader",
        "//cyber/testing:eventually",
        "//cyber/testing:file_contents",
        "//cyber/testing:temporary_directory",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "recording_switch_test",
    size = "small",
    srcs = ["runtime/recording_switch_test.cc"],
    linkopts = ["-pthread"],
    linkstatic = True,
    tags = [
        "portable",
        "threaded",
    ],
    deps = [
        ":helpers",
        ":recording_switch",
        "@com_google_googletest//:gtest_main",
    ],
)

cc_test(
    name = "this_process_test",
    size = "small",
    srcs = ["runtime/this_process_test.cc"],
    deps = [
        ":this_process",
        "//cyber/testing:file_contents",
        "//cyber/testing:temporary_directory",
        "@com_google_googletest//:gtest_main",
    ],
)

# ---- testing/ ----

cc_library(
    name = "compact_reader",
    testonly = True,
    srcs = ["testing/compact_reader.cc"],
    hdrs = ["testing/compact_reader.h"],
    visibility = ["//cyber:__subpackages__"],
    deps = [
        ":compact_frame",
        ":compact_trace_cc_proto",
        ":encoding",
    ],
)

cc_library(
    name = "allocation_count",
    testonly = True,
    srcs = ["testing/allocation_count.cc"],
    hdrs = ["testing/allocation_count.h"],
    linkstatic = True,
    alwayslink = True,
)

cc_library(
    name = "fake_thread",
    testonly = True,
    hdrs = ["testing/fake_thread.h"],
    deps = [":thread_source"],
)

cc_library(
    name = "flow_crash",
    testonly = True,
    hdrs = ["testing/flow_crash.h"],
    deps = [
        ":in_memory_recorder",
        ":recovery",
        ":stored_crash",
        ":trace_reader",
        "//cyber/testing:file_contents",
        "//cyber/testing:temporary_directory",
    ],
)

cc_library(
    name = "helpers",
    testonly = True,
    hdrs = ["testing/helpers.h"],
)

cc_library(
    name = "in_memory_recorder",
    testonly = True,
    hdrs = ["testing/in_memory_recorder.h"],
    deps = [
        ":chunk_pool",
        ":drain",
        ":journal",
        ":name_table",
        ":thread_writer",
        ":tick_converter",
        "//cyber/time:wakeup",
    ],
)

cc_library(
    name = "program_fixture",
    testonly = True,
    hdrs = ["testing/program_fixture.h"],
    visibility = ["//cyber:__subpackages__"],
    deps = [
        ":perf_event_cache",
        ":pool_memory",
        ":trace_reader",
        "//cyber/testing:file_contents",
        "//cyber/testing:subprocess",
        "//cyber/testing:temporary_directory",
        "@com_google_googletest//:gtest",
    ],
)

cc_library(
    name = "stored_crash",
    testonly = True,
    hdrs = ["testing/stored_crash.h"],
    data = glob(["testdata/format_1/*"]),
    deps = [
        ":part_info",
        ":recovery",
        ":trace_reader",
        "//cyber/testing:file_contents",
        "//cyber/testing:temporary_directory",
    ],
)

cc_library(
    name = "trace_reader",
    testonly = True,
    hdrs = ["testing/trace_reader.h"],
    visibility = ["//cyber:__subpackages__"],
    deps = [
        ":compact_reader",
        ":helpers",
        ":posix_file",
        "//cyber/proto:perf_conf_cc_proto",
        "//cyber/testing:file_contents",
        "@com_google_googletest//:gtest",
        "@com_google_protobuf//:protobuf",
    ],
)

filegroup(
    name = "files",
    srcs = glob(["**"]),
    visibility = ["//tools:__subpackages__"],
)
