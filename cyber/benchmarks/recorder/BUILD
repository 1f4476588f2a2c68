# This links to shared libraries, as forks do, so that the figures include the
# cost of reaching the singleton and a thread-local variable through one.
cc_binary(
    name = "recorder_bench",
    srcs = [
        "call_bench.cc",
        "load_bench.cc",
        "lttng_events.cc",
        "lttng_events.h",
        "recorder_bench.cc",
        "sections.h",
        "start_bench.cc",
        "tracers.cc",
        "tracers.h",
    ],
    linkopts = [
        "-ldl",
        "-lfmt",
        "-llttng-ust",
        "-pthread",
    ],
    linkstatic = False,
    tags = ["manual"],
    deps = [
        "//cyber/benchmarks:harness",
        "//cyber/benchmarks:load",
        "//cyber/benchmarks:lttng_session",
        "//cyber/event:perf_event_cache",
        "//cyber/testing:eventually",
        "//cyber/testing:temporary_directory",
        "//cyber/time",
        "//cyber/timer:timing_wheel",
        "@com_github_google_glog//:glog",
    ],
)
