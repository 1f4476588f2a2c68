package(default_visibility = ["//visibility:public"])

cc_library(
    name = "croutine",
    hdrs = ["croutine.h"],
)
