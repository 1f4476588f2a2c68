cc_binary(
    name = "clocks_bench",
    testonly = True,
    srcs = ["clocks_bench.cc"],
    tags = ["manual"],
    deps = [
        "//cyber/benchmarks:harness",
        "//cyber/tools/cyber_perf/testing:test_network",
    ],
)
