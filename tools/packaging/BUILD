# The public libraries as one, for programs that are not built with Bazel.
# tools/package builds it, with the flag that keeps all their code in it.
cc_binary(
    name = "libcyber_perf.so.0",
    linkopts = [
        "-Wl,-soname,libcyber_perf.so.0",
        "-Wl,--no-undefined",
        # The recorder's and the timers' threads would outlive a dlclose().
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    tags = ["manual"],
    deps = [
        "//cyber:state",
        "//cyber/base:bounded_queue",
        "//cyber/common",
        "//cyber/event:perf_event_cache",
        "//cyber/event:perf_span",
        "//cyber/task",
        "//cyber/time:clock",
        "//cyber/time:rate",
        "//cyber/timer",
    ],
)
