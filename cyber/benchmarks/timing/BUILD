cc_binary(
    name = "timing_bench",
    srcs = [
        "rate_bench.cc",
        "sections.h",
        "timer_bench.cc",
        "timing_bench.cc",
    ],
    linkopts = [
        "-luv",
        "-pthread",
    ],
    tags = ["manual"],
    deps = [
        "//cyber/benchmarks:harness",
        "//cyber/scheduler:scheduler_factory",
        "//cyber/time:rate",
        "//cyber/timer",
    ],
)
