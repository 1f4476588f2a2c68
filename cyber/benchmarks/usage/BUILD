# It links to shared libraries, as forks do.
cc_binary(
    name = "usage_bench",
    srcs = ["usage_bench.cc"],
    linkopts = ["-pthread"],
    linkstatic = False,
    tags = ["manual"],
    deps = [
        "//cyber/benchmarks:harness",
        "//cyber/event:perf_flow",
        "//cyber/event:perf_span",
        "//cyber/testing:file_contents",
        "//cyber/testing:subprocess",
        "//cyber/testing:temporary_directory",
    ],
)
