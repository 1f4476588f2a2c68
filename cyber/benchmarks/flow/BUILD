# A process has one trace format, so this is apart from recorder_bench. Like
# that, it links to shared libraries as forks do.
cc_binary(
    name = "flow_bench",
    srcs = [
        "flow_bench.cc",
        "lttng_events.cc",
        "lttng_events.h",
    ],
    linkopts = [
        "-ldl",
        "-llttng-ust",
        "-pthread",
    ],
    linkstatic = False,
    tags = ["manual"],
    deps = [
        "//cyber/benchmarks:harness",
        "//cyber/benchmarks:load",
        "//cyber/benchmarks:lttng_session",
        "//cyber/event:perf_flow",
        "//cyber/testing:temporary_directory",
        "@com_github_google_glog//:glog",
    ],
)
