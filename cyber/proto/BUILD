package(default_visibility = ["//visibility:public"])

proto_library(
    name = "perf_conf_proto",
    srcs = ["perf_conf.proto"],
)

cc_proto_library(
    name = "perf_conf_cc_proto",
    deps = [":perf_conf_proto"],
)

proto_library(
    name = "run_mode_conf_proto",
    srcs = ["run_mode_conf.proto"],
)

cc_proto_library(
    name = "run_mode_conf_cc_proto",
    deps = [":run_mode_conf_proto"],
)

proto_library(
    name = "cyber_conf_proto",
    srcs = ["cyber_conf.proto"],
    deps = [
        ":perf_conf_proto",
        ":run_mode_conf_proto",
    ],
)

cc_proto_library(
    name = "cyber_conf_cc_proto",
    deps = [":cyber_conf_proto"],
)
