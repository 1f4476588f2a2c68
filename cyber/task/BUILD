package(default_visibility = ["//visibility:public"])

cc_library(
    name = "task",
    hdrs = ["task.h"],
    deps = [
        ":task_manager",
        "//cyber/common:global_data",
        "//cyber/event:perf_flow",
        "//cyber/scheduler:scheduler_factory",
    ],
)

cc_library(
    name = "task_manager",
    srcs = ["task_manager.cc"],
    hdrs = ["task_manager.h"],
    deps = [
        ":worker_pool",
        "//cyber/common:macros",
        "//cyber/scheduler:scheduler_factory",
    ],
)

cc_library(
    name = "worker_pool",
    srcs = ["worker_pool.cc"],
    hdrs = ["worker_pool.h"],
    linkopts = ["-pthread"],
    visibility = ["//visibility:private"],
    deps = [
        "//cyber/event:daemon_mark",
        "//cyber/event:own_thread",
    ],
)

cc_test(
    name = "task_test",
    size = "small",
    srcs = ["task_test.cc"],
    data = ["testdata/conf/cyber.pb.conf"],
    tags = ["threaded"],
    deps = [
        ":task",
        "//cyber/testing:eventually",
        "//cyber/timer",
        "@com_google_googletest//:gtest_main",
    ],
)
