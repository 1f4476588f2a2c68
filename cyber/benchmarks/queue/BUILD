cc_binary(
    name = "queue_bench",
    srcs = ["queue_bench.cc"],
    linkopts = ["-pthread"],
    tags = ["manual"],
    deps = [
        "//cyber/base:bounded_queue",
        "//cyber/benchmarks:harness",
    ],
)
