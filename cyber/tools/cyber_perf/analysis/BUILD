# Programs that read the JSON report depend on this label and its report.pb.h.

proto_library(
    name = "report_proto",
    srcs = ["report.proto"],
    exports = ["//cyber/tools/cyber_perf/report:report_proto"],
    deps = ["//cyber/tools/cyber_perf/report:report_proto"],
)

cc_proto_library(
    name = "report_cc_proto",
    visibility = ["//visibility:public"],
    deps = [":report_proto"],
)
