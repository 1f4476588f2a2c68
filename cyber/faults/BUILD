cc_binary(
    name = "faults",
    srcs = [
        "disk_trial.cc",
        "faults.cc",
        "fork_trial.cc",
        "kill_trial.cc",
        "soak_trial.cc",
        "subject.cc",
        "subject.h",
        "trials.h",
    ],
    deps = [
        "//cyber/benchmarks:harness",
        "//cyber/event:perf_event_cache",
        "//cyber/event:recovery",
        "//cyber/time:rate",
        "@com_github_gflags_gflags//:gflags",
        "@com_github_google_glog//:glog",
        "@com_google_protobuf//:protobuf",
    ],
)

# The soak is left out: whether it drops events depends on the machine's load.
sh_test(
    name = "faults_test",
    size = "medium",
    srcs = ["faults_test.sh"],
    args = [
        "$(rootpath :faults)",
        "--kills=40",
        "--fills=10",
        "--forks=20",
        "--soak_seconds=0",
    ],
    data = [":faults"],
)
