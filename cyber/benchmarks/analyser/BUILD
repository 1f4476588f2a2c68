cc_library(
    name = "generated_trace",
    srcs = ["generated_trace.cc"],
    hdrs = ["generated_trace.h"],
    tags = ["manual"],
    deps = [
        "//cyber/benchmarks:harness",
        "//cyber/event",
        "//cyber/testing:temporary_directory",
    ],
)

cc_library(
    name = "car",
    srcs = [
        "car.cc",
        "car_files.cc",
        "car_files.h",
    ],
    hdrs = ["car.h"],
    tags = ["manual"],
    deps = [
        "//cyber/benchmarks:harness",
        "//cyber/event:compact_encoder",
        "//cyber/event:part_info",
        "//cyber/event:text_encoder",
    ],
)

# This runs the programs that --cyber_perf, --release and --duckdb name.
cc_binary(
    name = "analyser_bench",
    srcs = [
        "analyser_bench.cc",
        "car_bench.cc",
        "car_bench.h",
    ],
    tags = ["manual"],
    deps = [
        ":car",
        ":generated_trace",
        "//cyber/benchmarks:command",
        "//cyber/benchmarks:harness",
        "//cyber/testing:temporary_directory",
        "//cyber/tools/cyber_perf/analysis:report_cc_proto",
        "@com_github_gflags_gflags//:gflags",
        "@com_google_protobuf//:protobuf",
    ],
)
