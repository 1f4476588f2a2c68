# This combines the public libraries for programs that are not built with Bazel.
# Build it with tools/package, which passes the flag that stops the linker from
# dropping code that nothing here calls.
cc_binary(
    name = "libcyber_perf.so.0",
    linkopts = [
        "-Wl,-soname,libcyber_perf.so.0",
        "-Wl,--no-undefined",
        # The recorder's and the timers' threads keep running after a dlclose(),
        # so their code must stay loaded.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    tags = ["manual"],
    deps = [
        "//cyber:state",
        "//cyber/base:bounded_queue",
        "//cyber/common",
        "//cyber/event:perf_event_cache",
        "//cyber/event:perf_flow",
        "//cyber/event:perf_span",
        "//cyber/event:recovery",
        "//cyber/task",
        "//cyber/time:clock",
        "//cyber/time:rate",
        "//cyber/timer",
    ],
)
