# Random systems whose truth is known, to judge the analyser from the outside.
package(default_testonly = True)

cc_library(
    name = "simulation",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "simulate.cc",
            "simulation_test.cc",
        ],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//cyber/event:compact_encoder",
        "//cyber/testing:temporary_directory",
        "//cyber/tools/cyber_perf/cli",
        "//cyber/tools/cyber_perf/report",
        "@com_google_absl//absl/algorithm:container",
        "@com_google_absl//absl/strings",
        "@com_google_absl//absl/strings:str_format",
        "@com_google_absl//absl/types:span",
    ],
)

cc_binary(
    name = "simulate",
    srcs = ["simulate.cc"],
    deps = [
        ":simulation",
        "@com_github_gflags_gflags//:gflags",
    ],
)

cc_test(
    name = "simulation_test",
    size = "medium",
    srcs = ["simulation_test.cc"],
    tags = ["slow_with_sanitizers"],
    deps = [
        ":simulation",
        "@com_google_googletest//:gtest_main",
    ],
)
