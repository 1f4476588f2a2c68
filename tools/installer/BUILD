# Goes into a fork's cyber/event with --instrument.
cc_library(
    name = "probes",
    srcs = ["probes.cc"],
    hdrs = ["probes.h"],
    include_prefix = "cyber/event",
    strip_include_prefix = "/tools/installer",
    visibility = ["//visibility:public"],
    deps = [
        "//cyber/event:perf_event_cache",
        "//cyber/time",
    ],
)

# All that tools/install reads of a checkout, and the stand-in forks.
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
        srcs = ["run_unittest.sh"],
        args = [name],
        data = [
            name + ".py",
            ":checkout",
        ],
    )
    for name in [
        "host_use_test",
        "install_test",
        "instrument_test",
    ]
]

# Each installs into a stand-in fork, builds it and runs a program there.
[
    sh_test(
        name = name + "_fork_test",
        size = "medium",
        timeout = "long",
        srcs = ["run_unittest.sh"],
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
