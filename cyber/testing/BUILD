# Helpers that the tests, fuzzers, benchmarks and the fault suite share. They
# are C++14, need only the standard library and POSIX, and are not shipped.
package(default_visibility = ["//cyber:__subpackages__"])

cc_library(
    name = "eventually",
    hdrs = ["eventually.h"],
)

cc_library(
    name = "file_contents",
    hdrs = ["file_contents.h"],
)

cc_library(
    name = "subprocess",
    srcs = ["subprocess.cc"],
    hdrs = ["subprocess.h"],
    deps = [":eventually"],
)

cc_library(
    name = "temporary_directory",
    srcs = ["temporary_directory.cc"],
    hdrs = ["temporary_directory.h"],
)

cc_test(
    name = "testing_test",
    size = "small",
    srcs = ["testing_test.cc"],
    deps = [
        ":eventually",
        ":file_contents",
        ":subprocess",
        ":temporary_directory",
        "@com_google_googletest//:gtest_main",
    ],
)
