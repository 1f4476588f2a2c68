cc_binary(
    name = "hello",
    srcs = ["hello.cc"],
    deps = [
        "//cyber/event:perf_span",
        "//cyber/time:rate",
        "//cyber/timer",
    ],
)
