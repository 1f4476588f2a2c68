cc_binary(
    name = "loops",
    srcs = ["loops.cc"],
    deps = [
        "//cyber/time:clock",
        "//cyber/time:rate",
        "//cyber/timer",
    ],
)

sh_test(
    name = "loops_test",
    size = "small",
    srcs = ["loops_test.sh"],
    args = [
        "$(rootpath :loops)",
        "$(rootpath //cyber/tools/cyber_perf)",
    ],
    data = [
        ":loops",
        "//cyber/tools/cyber_perf",
    ],
)
