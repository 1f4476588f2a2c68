cc_binary(
    name = "pipeline",
    srcs = [
        "channel.cc",
        "channel.h",
        "driving.cc",
        "driving.h",
        "faults/faults.cc",
        "faults/faults.h",
        "faults/truth.cc",
        "faults/truth.h",
        "main.cc",
        "reader.cc",
        "reader.h",
        "service.cc",
        "service.h",
        "worker.cc",
        "worker.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//cyber:state",
        "//cyber/base:bounded_queue",
        "//cyber/common:global_data",
        "//cyber/event:perf_flow",
        "//cyber/event:perf_span",
        "//cyber/time",
        "//cyber/time:duration",
        "//cyber/time:rate",
        "//cyber/timer",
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

cc_binary(
    name = "watchdog",
    testonly = True,
    srcs = ["faults/watchdog.cc"],
    deps = ["//cyber/timer"],
)

sh_test(
    name = "faults_test",
    srcs = ["faults/faults_test.py"],
    args = [
        "$(rootpath :pipeline)",
        "$(rootpath :watchdog)",
        "$(rootpath //cyber/tools/cyber_perf)",
    ],
    data = [
        ":pipeline",
        ":watchdog",
        "//cyber/tools/cyber_perf",
    ],
)
