# This label is public, so it stays as a second name for the library.
alias(
    name = "probes",
    actual = "//cyber/event:probes",
    visibility = ["//visibility:public"],
)

# The tests need the installer, every file that it reads from this checkout,
# and the stand-in forks.
filegroup(
    name = "checkout",
    testonly = True,
    srcs = glob(
        ["**"],
        exclude = [
            "**/__pycache__/**",
            "*_test.py",
        ],
    ) + [
        "//cyber/base:BUILD",
        "//cyber/base:bounded_queue.h",
        "//cyber/base:wait_strategy.h",
        "//cyber/event:files",
        "//cyber/proto:perf_conf.proto",
        "//cyber/time:files",
        "//cyber/timer:files",
        "//cyber/tools/cyber_perf:version.h",
        "//third_party:files",
        "//tools:install",
    ],
)

[
    sh_test(
        name = name,
        size = "small",
        timeout = "moderate",
        srcs = ["testing/run_unittest.sh"],
        args = [name],
        data = [
            name + ".py",
            ":checkout",
        ],
    )
    for name in [
        "analyser_test",
        "cmake_test",
        "host_use_test",
        "install_test",
        "instrument_test",
        "upgrade_test",
    ]
]

# Each of these tests installs into a stand-in fork, builds the fork and runs a
# program in it.
[
    sh_test(
        name = name + "_fork_test",
        size = "medium",
        timeout = "long",
        srcs = ["testing/run_unittest.sh"],
        args = ["fork_build_test.ForkBuildTest.test_" + name],
        data = [
            "fork_build_test.py",
            ":checkout",
        ],
        tags = ["cpu:2"],
    )
    for name in [
        "apollo_package",
        "cmake",
        "per_header",
    ]
]
