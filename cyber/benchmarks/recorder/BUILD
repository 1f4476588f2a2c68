# This links to shared libraries, as forks do, so that the figures include the
# cost of reaching the singleton and a thread-local variable through one.
cc_binary(
    name = "recorder_bench",
    srcs = [
        "call_bench.cc",
        "fastest_bench.cc",
        "load_bench.cc",
        "lttng_events.cc",
        "lttng_events.h",
        "recorder_bench.cc",
        "sections.h",
        "start_bench.cc",
        "tracers.cc",
        "tracers.h",
        "tracy_loader.cc",
    ],
    data = [":libtracy_caller.so"],
    linkopts = [
        "-ldl",
        "-lfmt",
        "-llttng-ust",
        "-pthread",
    ],
    linkstatic = False,
    tags = ["manual"],
    deps = [
        ":caller",
        ":our_caller",
        ":quill_caller",
        "//cyber/base:macros",
        "//cyber/benchmarks:harness",
        "//cyber/benchmarks:load",
        "//cyber/benchmarks:lttng_session",
        "//cyber/common:global_data",
        "//cyber/event:cycle_counter",
        "//cyber/event:perf_event_cache",
        "//cyber/testing:eventually",
        "//cyber/testing:temporary_directory",
        "//cyber/time",
        "//cyber/timer:timing_wheel",
        "@com_github_google_glog//:glog",
    ],
)

cc_library(
    name = "caller",
    hdrs = ["caller.h"],
    tags = ["manual"],
    deps = ["//cyber/benchmarks:harness_core"],
)

# A fork's calls are in the shared libraries of its components, so ours are in
# one too.
cc_library(
    name = "our_caller",
    srcs = ["our_caller.cc"],
    tags = ["manual"],
    deps = [
        ":caller",
        "//cyber/benchmarks:load",
        "//cyber/event:perf_event_cache",
    ],
)

# This is linked into the program, where a thread-local variable is cheapest.
# QUILL_X86ARCH makes Quill prefetch and flush the cache lines of its queue.
cc_library(
    name = "quill_caller",
    srcs = ["conda/quill_caller.cc"],
    copts = select({
        ":x86_64": [
            "-DQUILL_X86ARCH",
            "-mclflushopt",
        ],
        "//conditions:default": [],
    }),
    linkstatic = True,
    tags = ["manual"],
    deps = [
        ":caller",
        "//cyber/benchmarks:command",
        "//cyber/testing:temporary_directory",
        "@conda_tracers//:quill",
    ],
)

config_setting(
    name = "x86_64",
    values = {"cpu": "k8"},
)

cc_binary(
    name = "libtracy_caller.so",
    srcs = ["conda/tracy_caller.cc"],
    linkshared = True,
    linkstatic = False,
    tags = ["manual"],
    deps = [
        ":caller",
        "//cyber/testing:eventually",
        "@conda_tracers//:tracy",
    ],
)
