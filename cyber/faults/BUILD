cc_binary(
    name = "faults",
    testonly = True,
    srcs = [
        "disk_trial.cc",
        "event_stream.cc",
        "event_stream.h",
        "faults.cc",
        "fork_trial.cc",
        "kill_trial.cc",
        "soak_trial.cc",
        "trial_process.cc",
        "trial_process.h",
        "trials.h",
    ],
    deps = [
        "//cyber/benchmarks:harness",
        "//cyber/event:compact_reader",
        "//cyber/event:perf_event_cache",
        "//cyber/event:perf_flow",
        "//cyber/event:recovery",
        "//cyber/testing:file_contents",
        "//cyber/testing:subprocess",
        "//cyber/testing:temporary_directory",
        "//cyber/time:rate",
        "@com_github_gflags_gflags//:gflags",
        "@com_github_google_glog//:glog",
        "@com_google_protobuf//:protobuf",
    ],
)

sh_test(
    name = "faults_test",
    size = "medium",
    srcs = ["faults_test.sh"],
    args = ["$(rootpath :faults)"],
    data = [":faults"],
)
