package(default_visibility = ["//cyber/tools/cyber_perf:__subpackages__"])

cc_library(
    name = "output",
    srcs = ["output.cc"],
    hdrs = ["output.h"],
)

cc_library(
    name = "progress",
    srcs = ["progress.cc"],
    hdrs = ["progress.h"],
)

cc_library(
    name = "usage",
    srcs = ["usage.cc"],
    hdrs = ["usage.h"],
    deps = [
        "//cyber/tools/cyber_perf/render:table",
        "@com_github_gflags_gflags//:gflags",
    ],
)

cc_library(
    name = "invocation",
    srcs = ["invocation.cc"],
    hdrs = ["invocation.h"],
    deps = [
        ":usage",
        "//cyber/time:duration",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/compare:names",
        "//cyber/tools/cyber_perf/render:suggest",
        "//cyber/tools/cyber_perf/report:options",
        "@com_github_gflags_gflags//:gflags",
        "@com_google_protobuf//:protobuf",
    ],
)

cc_library(
    name = "recover",
    srcs = ["recover.cc"],
    hdrs = ["recover.h"],
    deps = [
        "//cyber/event:recovery",
        "//cyber/tools/cyber_perf/base",
    ],
)

cc_library(
    name = "read_traces",
    srcs = ["read_traces.cc"],
    hdrs = ["read_traces.h"],
    deps = [
        ":progress",
        ":recover",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/compare:names",
        "//cyber/tools/cyber_perf/render:suggest",
        "//cyber/tools/cyber_perf/report:analyze",
        "//cyber/tools/cyber_perf/report:options",
        "//cyber/tools/cyber_perf/report:report_cc_proto",
    ],
)

cc_library(
    name = "commands",
    srcs = ["commands.cc"],
    hdrs = ["commands.h"],
    deps = [
        ":invocation",
        ":output",
        ":read_traces",
        ":recover",
        "//cyber/tools/cyber_perf/base",
        "//cyber/tools/cyber_perf/compare:check",
        "//cyber/tools/cyber_perf/compare:diff",
        "//cyber/tools/cyber_perf/compare:names",
        "//cyber/tools/cyber_perf/export:csv_writer",
        "//cyber/tools/cyber_perf/export:perfetto_writer",
        "//cyber/tools/cyber_perf/html:html_report",
        "//cyber/tools/cyber_perf/render:json_report",
        "//cyber/tools/cyber_perf/render:table",
        "//cyber/tools/cyber_perf/render:text_report",
        "//cyber/tools/cyber_perf/top",
        "//cyber/tools/cyber_perf:version",
    ],
)
