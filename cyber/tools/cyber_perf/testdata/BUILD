filegroup(
    name = "traces",
    srcs = glob(["*/*.data"]),
    visibility = ["//cyber/tools/cyber_perf:__subpackages__"],
)
