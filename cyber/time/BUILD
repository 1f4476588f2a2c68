package(default_visibility = ["//visibility:public"])

cc_library(
    name = "duration",
    srcs = ["duration.cc"],
    hdrs = [
        "duration.h",
        "saturate.h",
    ],
)

cc_library(
    name = "time",
    srcs = ["time.cc"],
    hdrs = ["time.h"],
    deps = [":duration"],
)

cc_test(
    name = "time_test",
    size = "small",
    srcs = ["time_test.cc"],
    tags = ["threaded"],
    deps = [
        ":duration",
        ":time",
        "@com_google_googletest//:gtest_main",
    ],
)
