cc_binary(
    name = "pipeline",
    srcs = [
        "channel.cc",
        "channel.h",
        "driving.cc",
        "driving.h",
        "main.cc",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//cyber:state",
        "//cyber/base:bounded_queue",
        "//cyber/common:global_data",
        "//cyber/event:perf_event_cache",
        "//cyber/time:rate",
        "@com_github_gflags_gflags//:gflags",
        "@com_github_google_glog//:glog",
    ],
)

sh_test(
    name = "pipeline_test",
    size = "small",
    srcs = ["pipeline_test.sh"],
    args = [
        "$(rootpath :pipeline)",
        "$(rootpath //cyber/tools/cyber_perf)",
    ],
    data = [
        ":pipeline",
        "//cyber/tools/cyber_perf",
    ],
)
