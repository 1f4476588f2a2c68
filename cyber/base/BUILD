package(default_visibility = ["//visibility:public"])

cc_library(
    name = "macros",
    hdrs = ["macros.h"],
)

cc_library(
    name = "wait_strategy",
    hdrs = ["wait_strategy.h"],
)

cc_library(
    name = "bounded_queue",
    hdrs = ["bounded_queue.h"],
    deps = [
        ":macros",
        ":wait_strategy",
    ],
)

cc_test(
    name = "bounded_queue_test",
    size = "small",
    srcs = ["bounded_queue_test.cc"],
    tags = [
        "portable",
        "threaded",
    ],
    deps = [
        ":bounded_queue",
        "@com_google_googletest//:gtest_main",
    ],
)
