package(default_visibility = ["//visibility:public"])

cc_library(
    name = "scheduler",
    srcs = ["scheduler.cc"],
    hdrs = ["scheduler.h"],
    deps = [
        "//cyber/common:log",
        "//cyber/proto:cyber_conf_cc_proto",
    ],
)

cc_library(
    name = "scheduler_factory",
    srcs = ["scheduler_factory.cc"],
    hdrs = ["scheduler_factory.h"],
    deps = [
        ":scheduler",
        "//cyber/common:global_data",
        "//cyber/croutine",
        "//cyber/event:own_thread",
    ],
)
